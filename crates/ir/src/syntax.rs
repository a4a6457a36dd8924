//! A body or a device function as the macros see it: names are resolved, and types are holes.
//!
//! It travels from the macro to the running program as bytes, which rustc compiles far faster than
//! a constant tree.

use borsh::io::{Error, ErrorKind, Read, Result, Write};
use borsh::{BorshDeserialize, BorshSerialize};

/// An index into [`Function::locals`].
pub type Local = usize;
/// An index into the holes of a [`link::Function`](crate::link::Function).
pub type Hole = usize;
/// A loop or a labelled block, numbered within its function.
pub type Label = usize;

/// Declares types, and how they become bytes.
macro_rules! encoded {
    () => {};
    ($(#[$meta:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub struct $name { $($(#[$about])* pub $field: $type,)* }

        impl BorshSerialize for $name {
            fn serialize<W: Write>(&self, out: &mut W) -> Result<()> {
                $(self.$field.serialize(out)?;)*
                Ok(())
            }
        }

        impl BorshDeserialize for $name {
            fn deserialize_reader<R: Read>(bytes: &mut R) -> Result<Self> {
                Ok(Self { $($field: <$type>::deserialize_reader(bytes)?,)* })
            }
        }

        encoded!($($rest)*);
    };
    ($(#[$meta:meta])* enum $name:ident {
        $($(#[$about:meta])* $variant:ident $(($($field:ident: $type:ty),*))?,)*
    } $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub enum $name { $($(#[$about])* $variant $(($($type),*))?,)* }

        const _: () = {
            enum Tag { $($variant,)* }

            impl BorshSerialize for $name {
                fn serialize<W: Write>(&self, out: &mut W) -> Result<()> {
                    match self {
                        $(Self::$variant $(($($field),*))? => {
                            (Tag::$variant as u8).serialize(out)?;
                            $($($field.serialize(out)?;)*)?
                        })*
                    }
                    Ok(())
                }
            }

            impl BorshDeserialize for $name {
                fn deserialize_reader<R: Read>(bytes: &mut R) -> Result<Self> {
                    let tag = u8::deserialize_reader(bytes)?;
                    $(if tag == Tag::$variant as u8 {
                        return Ok(Self::$variant $(($(<$type>::deserialize_reader(bytes)?),*))?);
                    })*
                    Err(Error::from(ErrorKind::InvalidData))
                }
            }
        };

        encoded!($($rest)*);
    };
}

encoded! {
    struct Function {
        /// The names of its variables.
        locals: Vec<String>,
        receiver: Receiver,
        /// The receiver comes first. Those of a kernel body are its bindings.
        parameters: Vec<Pattern>,
        body: Expr,
        /// The declared type of the result, if it holds a reference.
        result: Option<Hole>,
        /// The identity and the closure of a kernel's `Combine`.
        combine: Option<(Expr, Expr)>,
    }

    #[derive(Copy, PartialEq)]
    enum Receiver {
        None,
        Value,
        Reference(mutable: bool),
    }

    /// How an expression is spelled, and its file and line.
    #[derive(Default, PartialEq)]
    struct Site {
        text: String,
        place: String,
    }

    #[derive(Copy, PartialEq, Eq)]
    enum Operator {
        Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge,
    }

    /// The hole of an operator holds its `#[device]` implementation, if there is one.
    enum Expr {
        /// Names the expression for faults and refusals.
        At(site: Site, inner: Box<Expr>),
        Constant(value: Hole),
        /// What a body captures, by its position among the inputs.
        Input(index: usize),
        Local(local: Local),

        Neg(operand: Box<Expr>, device: Hole),
        Not(operand: Box<Expr>, device: Hole),
        Binary(operator: Operator, operands: Box<(Expr, Expr)>, device: Option<Hole>),
        /// Such as `+=`. Where the order of its sides may matter, a constant tells whether the left is first.
        Compound(operator: Operator, operands: Box<(Expr, Expr)>, device: Hole, left_first: Option<Hole>),
        Assign(operands: Box<(Expr, Expr)>),
        And(operands: Box<(Expr, Expr)>),
        Or(operands: Box<(Expr, Expr)>),
        /// `let` in a condition.
        Matches(pattern: Pattern, value: Box<Expr>),
        Cast(operand: Box<Expr>, to: Hole),

        Borrow(place: Box<Expr>, mutable: bool),
        Deref(operand: Box<Expr>),
        Field(base: Box<Expr>, name: String),
        /// The holes are for `Index` and `IndexMut`.
        Index(operands: Box<(Expr, Expr)>, device: [Hole; 2]),

        Range(start: Option<Box<Expr>>, end: Option<Box<Expr>>, inclusive: bool),
        Tuple(fields: Vec<Expr>),
        Array(elements: Vec<Expr>, ty: Hole),
        Repeat(element: Box<Expr>, ty: Hole),
        /// A struct, or a tuple struct with numbers for names, or `Some`.
        Struct(ty: Hole, fields: Vec<(String, Expr)>, rest: Option<Box<Expr>>),

        Block(statements: Vec<Statement>, tail: Option<Box<Expr>>),
        Labelled(label: Label, inner: Box<Expr>),
        If(parts: Box<(Expr, Expr, Expr)>),
        Match(value: Box<Expr>, arms: Vec<Arm>),
        Loop(label: Label, body: Box<Expr>),
        For(label: Label, pattern: Pattern, parts: Box<(Expr, Expr)>),
        Break(label: Label, value: Box<Expr>),
        Continue(label: Label),
        Return(value: Box<Expr>),
        /// `?`, with the type of the `None` that it returns.
        Try(operand: Box<Expr>, returned: Hole),

        Closure(closure: Box<Closure>),
        /// A call of a closure.
        Apply(callee: Box<Expr>, arguments: Vec<Expr>),
        /// A call by a path.
        Call(name: String, callee: Hole, arguments: Vec<Expr>),
        /// The receiver is the first argument.
        Method(name: String, callee: Hole, arguments: Vec<Expr>),
        /// One of [`methods::FUNCTIONS`](crate::methods::FUNCTIONS).
        Library(name: String, result: Hole, arguments: Vec<Expr>),

        /// Faults with the message unless the condition holds.
        Assert(condition: Box<Expr>, message: String),
        Panic(message: String),
        Print(printer: Hole, arguments: Vec<Expr>),
    }

    enum Statement {
        Let(pattern: Pattern, value: Option<Expr>, otherwise: Option<Expr>),
        Expr(expression: Expr),
    }

    struct Arm {
        pattern: Pattern,
        guard: Option<Expr>,
        body: Expr,
    }

    struct Closure {
        parameters: Vec<Pattern>,
        body: Expr,
        result: Option<Hole>,
        /// The variables that `move` copies.
        moved: Vec<Local>,
    }

    enum Pattern {
        Wild,
        /// `reference` tells whether a `ref` is `mut`.
        Bind(local: Local, mutable: bool, reference: Option<bool>, inner: Box<Pattern>),
        /// Under a declared type that holds a reference, to which the value is coerced.
        Typed(inner: Box<Pattern>, ty: Hole),
        Reference(inner: Box<Pattern>),
        /// A tuple, array, slice or tuple struct: what comes before `..`, and after it if it is there.
        Sequence(first: Vec<Pattern>, last: Option<Vec<Pattern>>),
        Struct(fields: Vec<(String, Pattern)>),
        /// `Some`, `Ok` or `Err`.
        Case(name: String, inner: Box<Pattern>),
        None,
        Equal(value: Literal),
        Range(start: Option<Literal>, end: Option<Literal>, inclusive: bool),
        Or(cases: Vec<Pattern>),
    }

    /// A value in a pattern. It takes the type of what it is compared with.
    enum Literal {
        Integer(value: i128),
        Float(digits: String),
        Constant(value: Hole),
    }
}

impl Function {
    pub fn to_bytes(&self) -> Vec<u8> {
        borsh::to_vec(self).expect("a vector takes any bytes")
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        borsh::from_slice(bytes)
    }
}

impl Expr {
    pub fn unit() -> Self {
        Expr::Tuple(Vec::new())
    }
}

impl Operator {
    pub fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

/// The traits of `std::ops`, and `From`, that a device type may implement. A trait's number is its position.
pub const OPERATOR_TRAITS: [&str; 25] = [
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Rem",
    "BitAnd",
    "BitOr",
    "BitXor",
    "Shl",
    "Shr",
    "AddAssign",
    "SubAssign",
    "MulAssign",
    "DivAssign",
    "RemAssign",
    "BitAndAssign",
    "BitOrAssign",
    "BitXorAssign",
    "ShlAssign",
    "ShrAssign",
    "Neg",
    "Not",
    "Index",
    "IndexMut",
    "From",
];

/// The position of one of the [`OPERATOR_TRAITS`].
pub const fn operator_trait(name: &str) -> usize {
    let (name, mut position, mut alike) = (name.as_bytes(), 0, 0);
    while alike < name.len() {
        let known = OPERATOR_TRAITS[position].as_bytes();
        (position, alike) = match known.len() == name.len() && known[alike] == name[alike] {
            true => (position, alike + 1),
            false => (position + 1, 0),
        };
    }
    position
}
