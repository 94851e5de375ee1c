//! The routes that list people and take the user's decisions.

use anyhow::Result;
use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};

use super::api::Shared;
use crate::store::{Person, Store};

#[derive(Serialize)]
struct Card {
    person: i64,
    cover: Option<i64>,
    faces: usize,
    newest: Option<i64>,
    name: Option<String>,
    hidden: bool,
}

#[derive(Serialize)]
struct Covered {
    cover: Option<i64>,
    #[serde(flatten)]
    person: Person,
}

#[derive(Deserialize)]
struct Naming {
    person: i64,
    name: String,
    seen: Option<i64>,
}

#[derive(Deserialize)]
struct Merging {
    people: Vec<i64>,
    seen: Option<i64>,
}

#[derive(Deserialize)]
struct Hiding {
    people: Vec<i64>,
    hidden: bool,
}

#[derive(Deserialize)]
struct Verdicts {
    person: i64,
    #[serde(default)]
    confirmed: Vec<i64>,
    #[serde(default)]
    rejected: Vec<i64>,
    seen: Option<i64>,
}

fn cards(store: &Store) -> Result<Json<Vec<Card>>> {
    let card = |it: Person| Card {
        person: it.person,
        cover: it.cover(),
        faces: it.faces.len(),
        newest: it.faces.iter().map(|each| each.face).max(),
        name: it.name,
        hidden: it.hidden,
    };
    Ok(Json(store.people()?.into_iter().map(card).collect()))
}

fn covered(store: &Store, person: i64) -> Result<Json<Covered>> {
    let person = store.person_called(&person.to_string())?;
    Ok(Json(Covered { cover: person.cover(), person }))
}

pub(super) fn routes() -> Router<Shared> {
    type Open = State<Shared>;
    let name = async |open: Open, Json(Naming { person, name, seen })| {
        open.ask(|api| covered(&api.store, api.store.decisions(seen).name(person, &name)?))
    };
    let merge = async |open: Open, Json(Merging { people, seen })| {
        open.ask(|api| covered(&api.store, api.store.decisions(seen).merge(&people)?))
    };
    let hide = async |open: Open, Json(Hiding { people, hidden })| {
        open.ask(|api| api.store.decisions(None).hide(&people, hidden)).map(Json)
    };
    let judge = async |open: Open, Json(Verdicts { person, confirmed, rejected, seen })| {
        open.ask(|api| api.store.decisions(seen).judge(person, &confirmed, &rejected)).map(Json)
    };
    Router::new()
        .route("/people", get(async |open: Open| open.ask(|api| cards(&api.store))))
        .route(
            "/person/{person}",
            get(async |open: Open, Path(person)| open.ask(|api| covered(&api.store, person))),
        )
        .route(
            "/suggestions/{person}",
            get(async |open: Open, Path(person)| open.ask(|api| api.store.suggestions(person)).map(Json)),
        )
        .route("/name", post(name))
        .route("/merge", post(merge))
        .route("/hide", post(hide))
        .route("/judge", post(judge))
}
