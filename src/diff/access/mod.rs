//! The pass that tells who gains or loses what access, over all the stacks of a call.
//!
//! `gathering` finds the holders that a change touches, and has `reading` evaluate what each holds before and after.
//! The other files judge one holder, without the engine, and `wording` writes the entries.

mod drafts;
mod gathering;
mod guards;
mod holdings;
mod identities;
mod network;
mod policies;
mod reach;
mod reading;
mod result;
mod sources;
mod wording;

pub use gathering::{Compared, ComparedResource};
pub use result::{AccessChange, AccessKind, Reach, Shift};

use self::holdings::Aspect;
use crate::{lang::Names, stack::Engine, step::Step};

/// The entries of each of `stacks`, in their order.
pub fn find(engine: &mut Engine, stacks: &[Compared<'_>]) -> Step<Vec<Vec<AccessChange>>> {
    let (holdings, mut lexicon) = gathering::gather(engine, stacks)?;
    let mut drafts = Vec::new();
    for ((holder, aspect), holding) in holdings.affected() {
        if let Some(stack) = stacks.first() {
            // This is where a long comparison notices an abort.
            engine.view(stack.id).spend(0)?;
        }
        let symbols = &mut lexicon.symbols;
        drafts.extend(match aspect {
            Aspect::Identity => identities::of_holder(&holdings, holder, symbols),
            Aspect::Role(_) => identities::of_role_swap(&holdings, holder, holding, symbols),
            Aspect::Trust | Aspect::Resource | Aspect::Found(_) => {
                policies::of_resource(&holdings, holder, aspect, holding, symbols, &lexicon.referents)
            }
            Aspect::Network(direction) => {
                network::of_group(&holdings, holder, *direction, holding, symbols, &lexicon.referents)
            }
            Aspect::Setting(_) => guards::of_setting(&holdings, holder, holding, symbols),
        });
    }
    identities::drop_what_groups_tell(&holdings, &mut drafts);
    Ok(wording::entries(drafts, &holdings, &lexicon, stacks))
}
