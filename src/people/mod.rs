//! Who each track is, for `run --people` and `follow --who PHOTO`. See docs/people.md.
//!
//! Embeddings stay in here: only persons' numbers come out.

mod everyone;
mod identifier;
mod one_person;
mod roster;
mod sampler;
#[cfg(test)]
mod tests;

pub(crate) use everyone::Everyone;
pub(crate) use identifier::Identifier;
pub(crate) use one_person::OnePerson;
