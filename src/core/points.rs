//! A number of points, held exactly.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub, SubAssign};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// In hundredths: a spec prices in halves, and a person may give two decimals. Never below 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Points(u64);

impl Points {
    pub const ZERO: Points = Points(0);
    pub const HALF: Points = Points(50);

    pub const fn whole(points: u32) -> Points {
        Points(points as u64 * 100)
    }

    /// To the nearest hundredth; 0 for what is below it.
    pub fn nearest(points: f64) -> Points {
        Points((points * 100.0).round() as u64)
    }

    pub fn is_multiple_of(self, unit: Points) -> bool {
        self.0.is_multiple_of(unit.0)
    }

    /// A share or a multiple of a price. A whole price stays whole, and no share of a price is free.
    pub fn times(self, times: f64) -> Points {
        let unit = if self.is_multiple_of(Points::whole(1)) { Points::whole(1) } else { Points::HALF };
        let units = (self.0 as f64 / unit.0 as f64 * times).round() as u64;
        Points(units.saturating_mul(unit.0)).max(self.min(unit))
    }
}

impl From<u32> for Points {
    fn from(points: u32) -> Self {
        Points::whole(points)
    }
}

impl From<Points> for f64 {
    fn from(points: Points) -> f64 {
        points.0 as f64 / 100.0
    }
}

impl PartialEq<u32> for Points {
    fn eq(&self, whole: &u32) -> bool {
        *self == Points::whole(*whole)
    }
}

impl PartialOrd<u32> for Points {
    fn partial_cmp(&self, whole: &u32) -> Option<Ordering> {
        Some(self.cmp(&Points::whole(*whole)))
    }
}

impl Add for Points {
    type Output = Points;

    fn add(self, other: Points) -> Points {
        Points(self.0.saturating_add(other.0))
    }
}

/// Stops at 0.
impl Sub for Points {
    type Output = Points;

    fn sub(self, other: Points) -> Points {
        Points(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Points {
    fn add_assign(&mut self, other: Points) {
        *self = *self + other;
    }
}

impl SubAssign for Points {
    fn sub_assign(&mut self, other: Points) {
        *self = *self - other;
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(all: I) -> Points {
        all.fold(Points::ZERO, Add::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&f64::from(*self), out)
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Whole points are integers, as scripts expect them.
impl Serialize for Points {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(100) { out.serialize_u64(self.0 / 100) } else { out.serialize_f64((*self).into()) }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let read = f64::deserialize(input)?;
        let points = Points::nearest(read);
        if (f64::from(points) - read).abs() < 1e-9 {
            Ok(points)
        } else {
            Err(de::Error::invalid_value(Unexpected::Other(&read.to_string()), &"points such as 4 or 1.5"))
        }
    }
}

impl JsonSchema for Points {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Points".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_points_stay_integers() {
        let points = [Points::whole(96), Points::nearest(2.5)];
        assert_eq!(serde_json::to_string(&points).unwrap(), "[96,2.5]");
        assert_eq!(serde_json::from_str::<[Points; 2]>("[96.0,2.5]").unwrap(), points);
        assert_eq!(format!("{:>4}|{:<4}|", points[0], points[1]), "  96|2.5 |");
        assert!(["-1", "0.333"].iter().all(|text| serde_json::from_str::<Points>(text).is_err()));
    }

    #[test]
    fn a_share_is_rounded_to_the_unit_of_its_price() {
        let share = |price, times| f64::from(Points::nearest(price).times(times));
        assert_eq!([share(5.0, 0.5), share(5.0, 0.01), share(0.0, 3.0)], [3.0, 1.0, 0.0]);
        assert_eq!([share(2.5, 1.0), share(2.5, 0.4), share(0.5, 0.1), share(1.5, 3.0)], [2.5, 1.0, 0.5, 4.5]);
    }
}
