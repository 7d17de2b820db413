//! Spells a JSON Schema out as lines, so that a change that would break a client takes a line away.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Facts;

/// A client may come to rely on a field that it is always given, and cannot send one that was not needed before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Gives,
    Takes,
}

pub struct Speller<'a> {
    document: &'a Value,
    spelled: BTreeSet<(Way, &'a str)>,
    pub facts: Facts,
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

impl<'a> Speller<'a> {
    pub fn new(document: &'a Value) -> Self {
        Self { document, spelled: BTreeSet::new(), facts: Facts::new() }
    }

    /// Gives the type's name, and notes the facts of whatever lies within it.
    pub fn spell(&mut self, way: Way, place: &str, schema: &'a Value) -> String {
        let verb = if way == Way::Gives { "gives" } else { "takes" };
        if let Some(pointer) = schema["$ref"].as_str() {
            let name = pointer.rsplit('/').next().unwrap();
            if self.spelled.insert((way, name)) {
                let kind = self.spell(way, name, self.document.pointer(&pointer[1..]).expect(pointer));
                self.facts.insert(format!("{verb} {name}: {kind}"));
            }
            return name.to_owned();
        }
        if schema["allOf"].is_array() {
            return items(&schema["allOf"]).map(|part| self.spell(way, place, part)).collect::<Vec<_>>().join(" and ");
        }
        let variants: Vec<_> = items(&schema["oneOf"]).chain(items(&schema["anyOf"])).collect();
        if !variants.is_empty() {
            let mut kinds = BTreeSet::new();
            for variant in variants {
                let Some(tag) = tag_of(variant) else {
                    kinds.insert(self.spell(way, place, variant));
                    continue;
                };
                let kind = self.spell(way, &format!("{place}({tag})"), variant);
                self.facts.insert(format!("{verb} {place}({tag}): {kind}"));
                kinds.insert("tagged".to_owned());
            }
            return Vec::from_iter(kinds).join(" or ");
        }
        self.facts.extend(items(&schema["enum"]).map(|word| format!("{verb} {place} = {word}")));
        let required: BTreeSet<&str> = items(&schema["required"]).filter_map(Value::as_str).collect();
        for (name, field) in entries(&schema["properties"]) {
            let kind = self.spell(way, &format!("{place}.{name}"), field);
            let presence = if way == Way::Gives && required.contains(name.as_str()) { ", always" } else { "" };
            self.facts.insert(format!("{verb} {place}.{name}: {kind}{presence}"));
        }
        if way == Way::Takes && schema["properties"].is_object() {
            self.facts.insert(format!("takes {place} with only [{}]", Vec::from_iter(required).join(" ")));
        }
        let kinds = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str).collect::<Vec<_>>();
        match [&schema["items"], &schema["additionalProperties"]].into_iter().find(|inner| inner.is_object()) {
            Some(inner) => format!("{} of {}", kinds.join(" or "), self.spell(way, &format!("{place}[]"), inner)),
            None if kinds.is_empty() => "anything".to_owned(),
            None => kinds.join(" or "),
        }
    }
}

/// The one word that a field of this variant can hold.
fn tag_of(variant: &Value) -> Option<&str> {
    let fields = items(&variant["allOf"]).chain([variant]).flat_map(|part| entries(&part["properties"]));
    fields.map(|(_, field)| &field["enum"]).find(|words| items(words).count() == 1)?[0].as_str()
}

#[test]
fn a_change_takes_a_line_away_and_an_addition_does_not() {
    use serde_json::json;
    let facts = |way, schema: &Value| {
        let mut speller = Speller::new(schema);
        speller.spell(way, "It", schema);
        speller.facts
    };
    let first =
        json!({"required": ["a"], "properties": {"a": {"type": "string", "enum": ["x"]}, "b": {"type": "integer"}}});
    for (pointer, value, is_caught) in [
        ("/required", json!([]), true),
        ("/required", json!(["a", "b"]), true),
        ("/properties/a/type", json!(["string", "null"]), true),
        ("/properties/a/enum", json!(["y"]), true),
        ("/properties/a/enum", json!(["x", "y"]), false),
        ("/properties", json!({"a": first["properties"]["a"]}), true),
        ("/properties", json!({"a": first["properties"]["a"], "b": first["properties"]["b"], "c": {}}), false),
    ] {
        let mut later = first.clone();
        *later.pointer_mut(pointer).unwrap() = value;
        let breaks = [Way::Gives, Way::Takes].map(|way| !facts(way, &first).is_subset(&facts(way, &later)));
        assert_eq!(breaks, [is_caught; 2], "{later}");
    }
}
