//! The vector instructions and the float state of the CPU that the simulator runs on.

#![allow(unsafe_code)]

/// Runs `fast` compiled for AVX2 and FMA if the CPU has them, and otherwise `portable`.
///
/// Only what is inlined into `fast` is compiled so.
#[inline(always)]
pub(crate) fn either<T, R>(with: T, fast: impl FnOnce(T) -> R, portable: impl FnOnce(T) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<T, R>(with: T, fast: impl FnOnce(T) -> R) -> R {
            fast(with)
        }
        if is_x86_feature_detected!("avx2") & is_x86_feature_detected!("fma") {
            // SAFETY: the CPU has both.
            return unsafe { with_avx2(with, fast) };
        }
    }
    let _ = fast;
    portable(with)
}

/// Compiles an expression twice, and evaluates the form that suits the CPU.
macro_rules! vectorised {
    (|$($name:ident),+| $body:expr) => {
        $crate::cpu::either(
            ($($name,)+),
            #[inline(always)]
            |($($name,)+)| $body,
            |($($name,)+)| $body,
        )
    };
}

pub(crate) use vectorised;

/// Runs `work` with IEEE floats. A program built with `-ffast-math` flushes denormals in all its
/// threads, the simulator's among them.
pub(crate) fn with_ieee_floats<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        fn swap(new: u32) -> u32 {
            let mut old = 0u32;
            // SAFETY: it writes `old` and reads `new`, which is either the state that Rust
            // assumes or the one that the thread came with.
            unsafe {
                std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new);
            }
            old
        }
        let old = swap(0x1f80);
        let result = work();
        swap(old);
        result
    }
    #[cfg(not(target_arch = "x86_64"))]
    work()
}
