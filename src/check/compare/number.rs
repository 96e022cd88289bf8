//! Decimal numbers of any length, read a piece at a time, and compared without rounding.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Zero};

use super::Mode;
use crate::problem::{Rule, Tolerance};

/// Significant digits past these are only hashed: they can show that two numbers are equal, but not that they are near.
const KEPT_DIGITS: usize = 4096;
/// With a longer exponent, a token is just text.
const LARGEST_EXPONENT: i64 = 1_000_000_000_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    Sign,
    Integer,
    /// The point has no digit before it, and none after it yet.
    BarePoint,
    Fraction,
    ExponentMark,
    ExponentSign,
    Exponent,
    NotANumber,
}

/// A number's value is ±0.DIGITS × 10^[`Self::magnitude`].
#[derive(Default)]
pub struct Number {
    state: State,
    is_negative: bool,
    /// The digits are ASCII, with no zeros at either end.
    digits: Vec<u8>,
    later_digits: Option<blake3::Hasher>,
    /// These zeros count as digits only if another digit follows.
    zeros: usize,
    point: i64,
    exponent: i64,
    is_exponent_negative: bool,
}

impl Number {
    pub fn clear(&mut self) {
        self.digits.clear();
        (self.state, self.later_digits, self.zeros, self.point, self.exponent) =
            (State::Start, None, 0, 0, 0);
        (self.is_negative, self.is_exponent_negative) = (false, false);
    }

    pub fn read(&mut self, bytes: &[u8]) {
        use State::*;
        for &byte in bytes {
            self.state = match (self.state, byte) {
                (NotANumber, _) => return,
                (Start, b'+' | b'-') => {
                    self.is_negative = byte == b'-';
                    Sign
                }
                (Start | Sign | Integer, b'0'..=b'9') => {
                    self.point += i64::from(self.push_digit(byte));
                    Integer
                }
                (Start | Sign, b'.') => BarePoint,
                (Integer, b'.') => Fraction,
                (BarePoint | Fraction, b'0'..=b'9') => {
                    self.point -= i64::from(!self.push_digit(byte));
                    Fraction
                }
                (Integer | Fraction, b'e' | b'E') => ExponentMark,
                (ExponentMark, b'+' | b'-') => {
                    self.is_exponent_negative = byte == b'-';
                    ExponentSign
                }
                (ExponentMark | ExponentSign | Exponent, b'0'..=b'9') if self.exponent < LARGEST_EXPONENT => {
                    self.exponent = self.exponent * 10 + i64::from(byte - b'0');
                    Exponent
                }
                _ => NotANumber,
            };
        }
    }

    /// Returns false for a leading zero.
    fn push_digit(&mut self, digit: u8) -> bool {
        if digit == b'0' {
            self.zeros += usize::from(!self.digits.is_empty());
            return !self.digits.is_empty();
        }
        for digit in std::iter::repeat_n(b'0', std::mem::take(&mut self.zeros)).chain([digit]) {
            if self.digits.len() < KEPT_DIGITS {
                self.digits.push(digit);
            } else {
                self.later_digits.get_or_insert_default().update(&[digit]);
            }
        }
        true
    }

    /// Returns whether `got` passes where this number was expected.
    pub fn accepts(&self, got: &Self, rule: &Rule) -> bool {
        if !self.is_valid() || !got.is_valid() {
            return false;
        }
        let [absolute, relative] =
            [rule.absolute, rule.relative].map(|tolerance| tolerance.map_or(0.0, |Tolerance(error)| error));
        let is_kattis = rule.mode == Mode::Kattis;
        if !is_kattis && (self.equals(got) || (self.state, got.state) == (State::Integer, State::Integer)) {
            return self.equals(got);
        }
        let (expected, actual) = (self.to_f64(), got.to_f64());
        let (error, allowed) = ((expected - actual).abs(), absolute.max(relative * expected.abs()));
        if is_kattis {
            // Kattis's validator works in doubles, and a package must get the same verdicts here.
            return expected.is_finite() && actual.is_finite() && error <= allowed;
        }
        // Doubles decide unless their own rounding could matter, as it does for 0.4 − 0.3 against 0.1.
        let rounding_error =
            (expected.abs() + actual.abs() + allowed) * 1e-14 + f64::MIN_POSITIVE * (1.0 + relative);
        if (error - allowed).abs() > rounding_error {
            error < allowed
        } else {
            self.is_exactly_within(got, absolute, relative)
        }
    }

    fn is_valid(&self) -> bool {
        matches!(self.state, State::Integer | State::Fraction | State::Exponent)
    }

    fn magnitude(&self) -> i64 {
        self.point + if self.is_exponent_negative { -self.exponent } else { self.exponent }
    }

    fn equals(&self, other: &Self) -> bool {
        let hash = |number: &Self| number.later_digits.as_ref().map(blake3::Hasher::finalize);
        let rest = |number: &Self| (number.is_negative, number.magnitude(), hash(number));
        self.digits == other.digits && (self.digits.is_empty() || rest(self) == rest(other))
    }

    fn to_f64(&self) -> f64 {
        let sign = if self.is_negative { "-" } else { "" };
        let digits = String::from_utf8_lossy(&self.digits);
        format!("{sign}0.{digits}0e{}", self.magnitude()).parse().unwrap_or(f64::NAN)
    }

    fn is_exactly_within(&self, got: &Self, absolute: f64, relative: f64) -> bool {
        // Everything is scaled so that the larger number is below 1. What is then vastly smaller or
        // larger only needs to stay so, which keeps the arithmetic small whatever the exponents.
        let nonzero = [self, got].into_iter().filter(|number| !number.digits.is_empty());
        let top = nonzero.map(Self::magnitude).max().unwrap_or(0);
        let max_shift = 4 * KEPT_DIGITS as i64;
        let scaled = |digits: BigInt, exponent: i64| {
            BigDecimal::new(digits, -(exponent - top).clamp(-max_shift, max_shift))
        };
        let value = |number: &Self| {
            let digits = BigInt::parse_bytes(&number.digits, 10).unwrap_or_default();
            let exponent = number.magnitude() - number.digits.len() as i64;
            scaled(if number.is_negative { -digits } else { digits }, exponent)
        };
        // The shortest decimal that gives the double is the one that the user wrote.
        let [absolute, relative] =
            [absolute, relative].map(|error| format!("{error:e}").parse::<BigDecimal>().unwrap_or_default());
        let (digits, scale) = absolute.into_bigint_and_exponent();
        let allowed = scaled(digits, -scale).max(relative * value(self).abs());
        let is_cut = self.later_digits.is_some() || got.later_digits.is_some();
        let unknown = if is_cut { BigDecimal::new(2.into(), KEPT_DIGITS as i64) } else { BigDecimal::zero() };
        (value(self) - value(got)).abs() + unknown <= allowed
    }
}
