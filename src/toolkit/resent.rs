//! Keeps CloudFormation's `?` out of the properties that hotswap copies from the deployed template into an update.

use super::{detectors::RESENDS_DEPLOYED_PROPERTIES, refusal::Fault, sites::Site};
use crate::{
    compare::Likeness,
    report::Reason,
    stack::may_have_lost_characters,
    template::{Text, Value},
};

/// `expression`, with the local template's text in place of deployed text that has lost characters.
pub(super) fn with_real_text(sites: &[Site], expression: &Value) -> Result<Value, Fault> {
    let is_resent = |site: &&Site| site.path.is_empty() && RESENDS_DEPLOYED_PROPERTIES.contains(&site.resource_type());
    let sites: Vec<&Site> = sites.iter().filter(is_resent).collect();
    if sites.is_empty() {
        return Ok(expression.clone());
    }
    let real_entry = |(key, member): &(Text, Value)| {
        if !member.any_text(&may_have_lost_characters) || is_overridden(expression, key) {
            return Ok((key.clone(), member.clone()));
        }
        let local = sites.iter().filter_map(|site| site.property(key));
        let mut fits = local.filter(|local| Likeness::default().values(member, local));
        match fits.next() {
            Some(real) if fits.all(|other| other == real) => Ok((key.clone(), real.clone())),
            _ => Err(Fault { reason: Reason::LostCharacters(format!("property '{key}'")), path: key.to_string() }),
        }
    };
    Ok(Value::object(expression.entries().iter().map(real_entry).collect::<Result<_, _>>()?))
}

/// For AppSync, hotswap has both the deployed `Code` and the new `code`, and sends only the later of the two.
fn is_overridden(expression: &Value, key: &str) -> bool {
    let mut later = expression.entries().iter().skip_while(|(other, _)| other != key).skip(1);
    later.any(|(other, _)| other.eq_ignore_ascii_case(key))
}
