//! Chooses one container of a task definition.

use indexmap::IndexSet;

use super::{
    Workload,
    declarations::field,
    parts::{Leaf, Part, Reader},
};
use crate::{
    error::{Error, Fix},
    step::{Step, together},
};

/// The forms of the container that `workload` names, or of the only one.
pub fn choose(reader: &mut Reader<'_, '_>, properties: &[Part], workload: &Workload) -> Step<Result<Vec<Part>, Error>> {
    let containers = reader.items(properties, "ContainerDefinitions")?;
    let task = &workload.name;
    if containers.is_empty() && reader.gaps.is_empty() {
        return Ok(Err(Error::InvalidOptions(format!("{task} has no container"))));
    }
    if containers.is_empty() || (containers.len() == 1 && workload.container.is_none()) {
        return Ok(Ok(containers));
    }

    let names = together(containers.iter().map(|container| field(reader, container, "Name")))?;
    let Some(wanted) = &workload.container else {
        let problem = format!("{task} has several containers: {}", describe(&names));
        return Ok(Err(Error::lacking(problem, Fix::NameContainer)));
    };
    let is_wanted = |name: &Leaf| matches!(name, Leaf::Text(name, _) if name == wanted);
    let chosen: Vec<Part> =
        containers.into_iter().zip(&names).filter(|(_, name)| is_wanted(name)).map(|(part, _)| part).collect();
    if chosen.is_empty() {
        let message = format!("{task} has no container '{wanted:.255}'; it has {}", describe(&names));
        return Ok(Err(Error::InvalidOptions(message)));
    }
    Ok(Ok(chosen))
}

fn describe(names: &[Leaf]) -> String {
    let described = names.iter().map(|name| match name {
        Leaf::Text(name, marks) if !marks.may_be_secret() => format!("{name:.255}"),
        Leaf::Text(..) => "one whose name may be a secret".to_owned(),
        Leaf::Absent => "one with no name".to_owned(),
        Leaf::Unknown(reports, _) => {
            let causes: Vec<String> = reports.iter().map(|report| report.reason.to_string()).collect();
            format!("one whose name is not known ({})", causes.join("; "))
        }
    });
    Vec::from_iter(described.collect::<IndexSet<String>>()).join(", ")
}
