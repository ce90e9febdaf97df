//! The division of a task's memory, declared in one place for each stage and checked by the compiler.

/// A fraction of some memory, which is a task's unless its declaration says otherwise.
#[derive(Clone, Copy)]
pub struct Share(u64);

impl Share {
    /// Every denominator must divide this, so that sums are exact.
    const WHOLE: u64 = 15 << 16;

    #[doc(hidden)]
    pub const fn new(numerator: u64, denominator: u64) -> Self {
        assert!(Self::WHOLE.is_multiple_of(denominator), "choose a rounder fraction");
        Self(Self::WHOLE / denominator * numerator)
    }

    #[doc(hidden)]
    pub const fn sum(mut shares: &[Self]) -> Self {
        let mut sum = 0;
        while let [first, rest @ ..] = shares {
            (sum, shares) = (sum + first.0, rest);
        }
        assert!(sum <= Self::WHOLE, "these shares add up to more than the whole");
        Self(sum)
    }

    /// This share of `memory`, in bytes.
    pub fn of(self, memory: usize) -> usize {
        (memory as u128 * u128::from(self.0) / u128::from(Self::WHOLE)) as usize
    }
}

/// A stage, or a part of one, whose memory has been declared with [`shares!`](crate::shares).
pub trait Shares {
    const TOTAL: Share;
}

/// Declares all that a type holds at once. Each share becomes a constant of the type, and is either a fraction or
/// the total of another such type.
///
/// ```
/// struct Writer;
/// mwu_runtime::shares!(Writer { BUFFERS = 1 / 8, TABLE = 1 / 8 });
/// struct Count;
/// mwu_runtime::shares!(Count { SORTER = 3 / 4, OUTPUT = Writer });
/// assert_eq!([Count::SORTER.of(800), Count::OUTPUT.of(800)], [600, 200]);
/// ```
///
/// More than the whole does not compile:
///
/// ```compile_fail,E0080
/// struct Count;
/// mwu_runtime::shares!(Count { SORTER = 3 / 4, OUTPUT = 1 / 3 });
/// ```
#[macro_export]
macro_rules! shares {
    (@share $numerator:literal / $denominator:literal) => { $crate::Share::new($numerator, $denominator) };
    (@share $part:ident) => { <$part as $crate::Shares>::TOTAL };
    ($owner:ty { $($(#[$doc:meta])* $vis:vis $name:ident = $value:tt $(/ $denominator:literal)?),* $(,)? }) => {
        impl $owner {
            $($(#[$doc])* $vis const $name: $crate::Share = $crate::shares!(@share $value $(/ $denominator)?);)*
        }
        impl $crate::Shares for $owner {
            const TOTAL: $crate::Share = $crate::Share::sum(&[$(Self::$name),*]);
        }
        const _: $crate::Share = <$owner as $crate::Shares>::TOTAL;
    };
}
