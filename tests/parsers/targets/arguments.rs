//! Checks arguments against a signature, wherever it was read from.

use oneapi_rs::__parsers::{alignment, arrange, check_one, fixed_bytes};
use oneapi_rs::__private::{Argument, Arguments};
use oneapi_rs::Error;
use oneapi_rs::kernel::{KernelArgument, Local, Null, Parameter, ParameterKind, Signature};

const LOCAL_ROOM: usize = 1024;

/// Panics if `signature` is absurd, or lets through an argument that cannot be right.
pub(super) fn assert_sane(signature: &Signature) {
    assert!(signature.dimensions().is_none_or(|count| count <= 3));
    for parameter in signature.parameters() {
        assert!(alignment(parameter).is_power_of_two());
        assert!(isize::try_from(parameter.size().unwrap_or(0)).is_ok());
    }
    for (index, parameter) in signature.parameters().iter().enumerate().take(8) {
        let accepts = |argument: Argument<'_>| {
            let result = check_one(signature, "k", index, &argument, LOCAL_ROOM);
            let place = format!("kernel `k`, parameter {index}");
            let is_clear = |error: &Error| matches!(error, Error::InvalidArgument { message, .. } if message.starts_with(&place));
            result.inspect_err(|error| assert!(is_clear(error), "{error}")).is_ok()
        };
        let kind = parameter.kind();
        let values = [
            (1_u8.__describe(), 1),
            (1_i32.__describe(), 4),
            (0.5_f64.__describe(), 8),
            ([0.5_f32; 4].__describe(), 16),
            (().__describe(), 0),
        ];
        for (value, size) in values {
            let fits = size > 0 && parameter.size().is_none_or(|wanted| wanted == size);
            assert!(!accepts(value) || kind == ParameterKind::Value && fits, "{parameter:?}");
        }
        for len in [0, 4, LOCAL_ROOM, usize::MAX] {
            let fits = len == 4 && fixed_bytes(parameter) <= 16;
            let accepted = accepts(Local::<f32>::new(len).__describe());
            assert!(!accepted || kind == ParameterKind::Local && fits, "{parameter:?}");
        }
        assert!(!accepts(Local::<()>::new(1).__describe()));
        let is_pointer = matches!(kind, ParameterKind::Pointer | ParameterKind::ConstPointer);
        assert_eq!(accepts(Null.__describe()), is_pointer);
    }

    let count = signature.parameters().len();
    for given in [count.saturating_sub(1), count, count + 1] {
        let mut arguments: Arguments<'_> = (0..given).map(|_| Null.__describe()).collect();
        if let Some(name) = signature.parameters().last().and_then(Parameter::name)
            && let Some(first) = arguments.first_mut()
        {
            *first = first.clone().named(name);
        }
        assert_eq!(arrange(signature, "k", &mut arguments).is_ok(), given == count);
    }
}
