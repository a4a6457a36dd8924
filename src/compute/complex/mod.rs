//! The numbers of `num-complex` on a device.
//!
//! ```
//! use num_complex::Complex;
//! use oneapi_rs::prelude::*;
//!
//! let queue = Queue::try_new()?;
//! let z = buffer![&queue; Complex::new(3.0_f32, 4.0), Complex::i()]?;
//! assert_eq!(reduce!(&queue, Sum, (&z in &z) { 2.0 * z.conj() })?.wait()?, Complex::new(6.0, -10.0));
//! # Ok::<(), Error>(())
//! ```
//!
//! They have no order:
//! ```compile_fail,E0277
//! # use oneapi_rs::prelude::*;
//! # fn greatest(queue: &Queue, z: &DeviceBuffer<num_complex::Complex32>) {
//! _ = reduce!(queue, Max, (&z in z) { z });
//! # }
//! ```
//!
//! `#[device]` cannot go on another crate's items. So each operator and method is a device function of ours,
//! and this file leads to it from where `#[device]` would have put its description.
//!
//! The compiler looks through a reference at a field and in arithmetic. A function that Rust may hand a
//! reference uses that operand in no other way, and so serves both forms.

mod methods;
mod operators;

use super::Float;
use super::describe::Holes;
use super::tokens::{Operator, Type, conjure, type_of};
use super::value::{Concrete, Enclosing, HasParts, Value, Words};
use num_complex::Complex;
use num_traits::float::{Float as Real, FloatCore};
use num_traits::{Num, One, Signed, Zero};
use oneapi_rs_ir::link::Describe;
use oneapi_rs_ir::syntax::operator_trait;
use oneapi_rs_ir::types::Ty;
use std::mem::offset_of;

// SAFETY: it packs its two fields, in the order of its description.
unsafe impl<T: Value> Value for Complex<T> {
    fn __type(enclosing: &mut Enclosing) -> Ty {
        enclosing.summable::<Self>(&[
            ("re", T::__type, offset_of!(Self, re)),
            ("im", T::__type, offset_of!(Self, im)),
        ])
    }

    #[inline]
    fn __pack(&self, words: &mut Words) {
        self.re.__pack(words);
        self.im.__pack(words);
    }

    fn __unpack(words: &mut &[u64]) -> Option<Self> {
        Some(Self { re: T::__unpack(words)?, im: T::__unpack(words)? })
    }
}

impl<T> Concrete for Complex<T> {}
impl<T: super::Scalar> HasParts<false> for Complex<T> {}

/// The description that the companion of a device function leads to.
fn of_companion<A, R, F: Fn() -> Holes>(_: fn(A, Type<R>) -> F) -> Holes {
    // SAFETY: a companion's closure captures only `Type`s.
    unsafe { conjure(Type::<F>::new())() }
}

/// The description of one of our device functions, for numbers of `T`.
macro_rules! described {
    ($module:ident::$name:ident) => {
        of_companion($module::$name::__link::<T>)
    };
}

/// Each line has a trait of `std`, its function, and the types on its left and right.
macro_rules! operators {
    ($($std:ident by $function:ident: $left:tt $right:tt;)*) => {
        $(operators!(@left $std $function $left $right);)*
    };
    (@left $std:ident $function:ident [$($left:ty),*] $right:tt) => {
        $(operators!(@right $std $function $left, $right);)*
    };
    (@right $std:ident $function:ident $left:ty, [$($right:ty),*]) => {$(
        // SAFETY: the description is one that `#[device]` made.
        unsafe impl<T: Float> Operator<{ operator_trait(stringify!($std)) }, $right> for $left {
            fn __link() -> Option<Describe> {
                Some(|| described!(operators::$function).finish())
            }
        }
    )*};
}

/// Each line has the functions for two complex numbers, for a real one on the right, and on the left.
macro_rules! arithmetic {
    ($($std:ident: $both:ident $right:ident $left:ident, $assign:ident: $to_both:ident $to_right:ident;)*) => {$(
        operators! {
            $std by $both: [Complex<T>, &Complex<T>] [Complex<T>, &Complex<T>];
            $std by $right: [Complex<T>, &Complex<T>] [T, &T];
            $std by $left: [T, &T] [Complex<T>, &Complex<T>];
            $assign by $to_both: [Complex<T>] [Complex<T>, &Complex<T>];
            $assign by $to_right: [Complex<T>] [T, &T];
        }
    )*};
}

arithmetic! {
    Add: add add_real real_add, AddAssign: add_assign add_assign_real;
    Sub: sub sub_real real_sub, SubAssign: sub_assign sub_assign_real;
    Mul: mul mul_real real_mul, MulAssign: mul_assign mul_assign_real;
    Div: div div_real real_div, DivAssign: div_assign div_assign_real;
}
operators! { Neg by neg: [Complex<T>, &Complex<T>] [()]; }

// SAFETY: the description is one that `#[device]` made.
unsafe impl<T: Float + Num> Operator<{ operator_trait("From") }, T> for Complex<T> {
    fn __link() -> Option<Describe> {
        Some(|| described!(methods::from).item(type_of(&<Self as From<T>>::from)).finish())
    }
}

/// Each line has a function of `Complex`, the bound that it needs there, its parameters, the function of ours
/// that stands for it, and the names of its companions. A method's first parameter is its receiver.
macro_rules! companions {
    ($($name:ident: $bound:path, $parameters:tt -> $result:ty = $module:ident::$ours:ident, $by_path:ident $($as_method:ident)?;)*) => {
        /// What `#[device]` would have put beside the functions of `Complex`.
        #[expect(missing_docs, reason = "only the macros use these")]
        pub trait Companions<T: Float> {$(
            fn $by_path(_: $parameters, _: Type<$result>) -> impl Fn() -> Holes
            where
                T: $bound,
            {
                || described!($module::$ours).item(type_of(&Complex::<T>::$name))
            }

            companions!(@method $module::$ours $parameters $result, $($as_method)?);
        )*}
    };
    (@method $module:ident::$ours:ident $parameters:tt $result:ty,) => {};
    (@method $module:ident::$ours:ident ($receiver:ty, $($rest:ty,)*) $result:ty, $name:ident) => {
        fn $name(&self, _: ($($rest,)*), _: Type<$result>) -> impl Fn() -> Holes {
            || described!($module::$ours)
        }
    };
}

type C<T> = Complex<T>;

companions! {
    new: Sized, (T, T,) -> C<T> = methods::new, add_device_attribute_to_new;
    zero: Num, () -> C<T> = methods::zero, add_device_attribute_to_zero;
    one: Num, () -> C<T> = methods::one, add_device_attribute_to_one;
    i: Num, () -> C<T> = methods::i, add_device_attribute_to_i;
    cis: Real, (T,) -> C<T> = methods::cis, add_device_attribute_to_cis;
    from_polar: Real, (T, T,) -> C<T> = methods::from_polar, add_device_attribute_to_from_polar;
    scale: Num, (&C<T>, T,) -> C<T> = operators::mul_real,
        add_device_attribute_to_scale add_device_attribute_to_method_scale;
    unscale: Num, (&C<T>, T,) -> C<T> = operators::div_real,
        add_device_attribute_to_unscale add_device_attribute_to_method_unscale;
    norm_sqr: Num, (&C<T>,) -> T = operators::norm_sqr,
        add_device_attribute_to_norm_sqr add_device_attribute_to_method_norm_sqr;
    conj: Num, (&C<T>,) -> C<T> = methods::conj,
        add_device_attribute_to_conj add_device_attribute_to_method_conj;
    inv: Num, (&C<T>,) -> C<T> = methods::inv,
        add_device_attribute_to_inv add_device_attribute_to_method_inv;
    powu: Num, (&C<T>, u32,) -> C<T> = methods::powu,
        add_device_attribute_to_powu add_device_attribute_to_method_powu;
    powi: Num, (&C<T>, i32,) -> C<T> = methods::powi,
        add_device_attribute_to_powi add_device_attribute_to_method_powi;
    l1_norm: Signed, (&C<T>,) -> T = methods::l1_norm,
        add_device_attribute_to_l1_norm add_device_attribute_to_method_l1_norm;
    norm: Real, (C<T>,) -> T = methods::norm,
        add_device_attribute_to_norm add_device_attribute_to_method_norm;
    arg: Real, (C<T>,) -> T = methods::arg,
        add_device_attribute_to_arg add_device_attribute_to_method_arg;
    to_polar: Real, (C<T>,) -> (T, T) = methods::to_polar,
        add_device_attribute_to_to_polar add_device_attribute_to_method_to_polar;
    powf: Real, (C<T>, T,) -> C<T> = methods::powf,
        add_device_attribute_to_powf add_device_attribute_to_method_powf;
    powc: Real, (C<T>, C<T>,) -> C<T> = methods::powc,
        add_device_attribute_to_powc add_device_attribute_to_method_powc;
    fdiv: Real, (C<T>, C<T>,) -> C<T> = methods::fdiv,
        add_device_attribute_to_fdiv add_device_attribute_to_method_fdiv;
    finv: Real, (C<T>,) -> C<T> = methods::finv,
        add_device_attribute_to_finv add_device_attribute_to_method_finv;
    exp: Real, (C<T>,) -> C<T> = methods::exp,
        add_device_attribute_to_exp add_device_attribute_to_method_exp;
    ln: Real, (C<T>,) -> C<T> = methods::ln,
        add_device_attribute_to_ln add_device_attribute_to_method_ln;
    sqrt: Real, (C<T>,) -> C<T> = methods::sqrt,
        add_device_attribute_to_sqrt add_device_attribute_to_method_sqrt;
    sin: Real, (C<T>,) -> C<T> = methods::sin,
        add_device_attribute_to_sin add_device_attribute_to_method_sin;
    cos: Real, (C<T>,) -> C<T> = methods::cos,
        add_device_attribute_to_cos add_device_attribute_to_method_cos;
    tan: Real, (C<T>,) -> C<T> = methods::tan,
        add_device_attribute_to_tan add_device_attribute_to_method_tan;
    sinh: Real, (C<T>,) -> C<T> = methods::sinh,
        add_device_attribute_to_sinh add_device_attribute_to_method_sinh;
    cosh: Real, (C<T>,) -> C<T> = methods::cosh,
        add_device_attribute_to_cosh add_device_attribute_to_method_cosh;
    tanh: Real, (C<T>,) -> C<T> = methods::tanh,
        add_device_attribute_to_tanh add_device_attribute_to_method_tanh;
    is_nan: FloatCore, (C<T>,) -> bool = methods::is_nan,
        add_device_attribute_to_is_nan add_device_attribute_to_method_is_nan;
    is_finite: FloatCore, (C<T>,) -> bool = methods::is_finite,
        add_device_attribute_to_is_finite add_device_attribute_to_method_is_finite;
    is_infinite: FloatCore, (C<T>,) -> bool = methods::is_infinite,
        add_device_attribute_to_is_infinite add_device_attribute_to_method_is_infinite;
}

impl<T: Float> Companions<T> for Complex<T> {}
