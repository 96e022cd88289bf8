//! Compiles rules about system calls, given by name, into a seccomp filter for one processor.

use std::collections::BTreeMap;
use std::ffi::c_int;

use anyhow::Context;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    TargetArch,
};

/// A call matches if any of its rules does, or always if it has none.
pub type Rules = BTreeMap<&'static str, Vec<SeccompRule>>;

#[derive(Clone, Copy)]
pub struct Processor {
    pub architecture: TargetArch,
    /// This returns `None` for a call that the processor lacks, as arm64 lacks `open` and `fork`.
    pub number_of: fn(&str) -> Option<i32>,
}

impl Processor {
    pub fn own() -> anyhow::Result<Self> {
        let architecture =
            std::env::consts::ARCH.try_into().context("there is no system-call filter for this processor")?;
        Ok(Self { architecture, number_of: |name| Some(name.parse::<syscalls::Sysno>().ok()?.id()) })
    }

    pub fn compile(
        self,
        rules: Rules,
        matched: SeccompAction,
        otherwise: SeccompAction,
    ) -> anyhow::Result<BpfProgram> {
        let numbered = |(name, rules)| Some(((self.number_of)(name)?.into(), rules));
        let rules = rules.into_iter().filter_map(numbered).collect();
        Ok(SeccompFilter::new(rules, otherwise, matched, self.architecture)?.try_into()?)
    }
}

/// Matches these calls whatever their arguments. Each list has white space between its names.
pub fn always(lists: &[&'static str]) -> Rules {
    lists.iter().flat_map(|list| list.split_whitespace()).map(|call| (call, Vec::new())).collect()
}

/// Looks at the low half of an argument, as the kernel does for an `int`.
pub fn condition(argument: u8, operator: SeccompCmpOp, value: c_int) -> anyhow::Result<SeccompCondition> {
    Ok(SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, (value as u32).into())?)
}

/// Matches an argument that has `value` under `mask`.
pub fn masked(argument: u8, mask: c_int, value: c_int) -> anyhow::Result<SeccompRule> {
    Ok(SeccompRule::new(vec![condition(argument, SeccompCmpOp::MaskedEq((mask as u32).into()), value)?])?)
}

pub fn any_of(argument: u8, values: &[c_int]) -> anyhow::Result<Vec<SeccompRule>> {
    values.iter().map(|&value| masked(argument, !0, value)).collect()
}

pub fn none_of(argument: u8, values: &[c_int]) -> anyhow::Result<Vec<SeccompRule>> {
    let conditions = values.iter().map(|&value| condition(argument, SeccompCmpOp::Ne, value));
    Ok(vec![SeccompRule::new(conditions.collect::<anyhow::Result<_>>()?)?])
}
