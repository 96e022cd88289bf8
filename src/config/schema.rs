//! The settings' published JSON Schema, and the shapes in it of the values that are read as they are typed.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::file::Table;
use super::values::{ExitCodes, Jobs, List, Points};
use crate::marks::{Deadline, Opening, Percent, Policy};
use crate::model::{Size, Submitted, Time, Words, assert_published};
use crate::problem::{FileIo, Mode, NamedProblem, Protocol, Tolerance};

macro_rules! shapes {
    ($($name:ty => $shape:tt),+ $(,)?) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($shape)
            }
        }
    )+};
}

shapes! {
    Time => {"type": ["string", "number"], "exclusiveMinimum": 0, "examples": ["2s", "500ms"]},
    Size => {"type": ["string", "number"], "exclusiveMinimum": 0, "examples": ["256MiB"]},
    Jobs => {"type": ["integer", "string"], "minimum": 1, "maximum": 1024},
    Points => {"type": ["number", "string"], "minimum": 0, "maximum": 1e6},
    Tolerance => {"type": ["number", "string"], "minimum": 0},
    List => {"type": ["string", "array"], "items": {"type": "string"}},
    ExitCodes => {"type": ["string", "integer", "array"], "items": {"type": "integer"}, "examples": [[10, 20]]},
    Deadline => {"type": "string", "examples": ["2027-03-01", "2027-03-01 18:00"]},
    Opening => {"type": "string", "examples": ["2027-02-01", "2027-02-01 09:00"]},
    Percent => {"type": ["number", "string"], "minimum": 0, "maximum": 100},
    Policy => {"type": "string", "enum": ["best", "latest"]},
    Submitted => {"type": "string", "enum": ["programs", "outputs"]},
    Words => {"type": ["string", "number"]},
    FileIo => {"type": "string", "pattern": "^[^/:]*:[^/:]*$"},
    NamedProblem => {"type": "string", "enum": crate::problem::BUILT_IN_PROBLEMS.map(|problem| problem.name())},
    Mode => {"type": "string", "enum": Mode::ALL.map(Mode::name)},
    Protocol => {"type": "string", "enum": Protocol::ALL.map(Protocol::name)},
}

#[test]
fn the_published_schema_is_that_of_the_settings() {
    assert_published::<Table>("settings.schema.json");
}
