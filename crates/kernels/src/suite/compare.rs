//! Holding a result to its reference.

use crate::{Element, Error, Result};

/// Fails with [`Error::Mismatch`] unless each element is within `allowed(index)` of the reference.
/// NaN must meet NaN, and an infinity the same infinity. `what` begins the message.
pub fn compare<T: Element>(
    what: &str,
    got: &[T],
    want: &[f64],
    allowed: impl Fn(usize) -> f64,
) -> Result<()> {
    let len = want.len();
    if got.len() != len {
        return Err(Error::Mismatch(format!(
            "{what}: {} elements, not {len}",
            got.len()
        )));
    }
    let mut wrong = (0..len).filter(|&index| {
        let (got, want) = (got[index].to_f64(), want[index]);
        let close = got.is_finite() && want.is_finite() && (got - want).abs() <= allowed(index);
        !(close || got == want || got.is_nan() && want.is_nan())
    });
    let Some(first) = wrong.next() else {
        return Ok(());
    };
    Err(Error::Mismatch(format!(
        "{what}: element {first} is {:?}, not {:?} ± {:.1e} ({} of {len} are wrong)",
        got[first].to_f64() as f32,
        want[first] as f32,
        allowed(first),
        1 + wrong.count(),
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_or_equal_value_passes() {
        let passes = |got: f32, want, allowed| compare("", &[got], &[want], |_| allowed).is_ok();
        assert!(passes(1.25, 1.0, 0.25));
        assert!(!passes(1.5, 1.0, 0.25));
        assert!(passes(f32::NAN, f64::NAN, 0.0));
        assert!(passes(f32::INFINITY, f64::INFINITY, 0.0));
        for allowed in [f64::INFINITY, f64::NAN] {
            assert!(!passes(f32::NAN, 1.0, allowed));
            assert!(!passes(1.0, f64::NAN, allowed));
            assert!(!passes(1.0, f64::INFINITY, allowed));
            assert!(!passes(f32::NEG_INFINITY, f64::INFINITY, allowed));
        }
        assert!(compare("", &[0f32], &[], |_| 1.0).is_err());
    }
}
