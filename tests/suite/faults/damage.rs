//! A store that is damaged in any of its pages, or cut short.

use std::fs;

use serde_json::Value;

use crate::support::Machine;

const PAGE_BYTES: usize = 4096;

#[test]
fn damage_anywhere_in_the_store_either_costs_nothing_or_is_named() {
    let machine = Machine::new();
    (0..8).for_each(|number| _ = machine.session(&format!("s{number}")).turn(&"Go on. ".repeat(100)));
    machine.run(&["rename", "s0", "Mine"]);
    let (store, cards) = (machine.home.join("andon.db"), machine.cards());
    let sound = fs::read(&store).unwrap();
    let overwritten = (0..sound.len()).step_by(PAGE_BYTES).map(|start| {
        let mut bytes = sound.clone();
        bytes[start..start + PAGE_BYTES].fill(0xa5);
        bytes
    });
    let cut_short = [50, PAGE_BYTES, sound.len() / 2, sound.len() - PAGE_BYTES].map(|length| sound[..length].to_vec());

    let mut refusals = 0;
    for (case, damaged) in overwritten.chain(cut_short).enumerate() {
        fs::write(&store, &damaged).unwrap();
        let output = machine.andon(&["list", "--all", "--json"]).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), cards, "case {case}: {errors}");
        } else {
            refusals += 1;
            assert!(errors.contains("andon.db is damaged") && errors.contains("backup"), "case {case}: {errors}");
            assert!(fs::read(&store).unwrap() == damaged, "case {case} was written to");
        }
    }
    assert!(refusals >= 8, "{refusals}");
}

#[test]
fn a_damaged_hub_store_is_named_and_left_alone() {
    let machine = Machine::new();
    drop(crate::hub::stage::Hub::serve(&machine, &[]));
    let is_store = |path: &std::path::PathBuf| path.extension().is_some_and(|end| end == "db");
    let store = machine.stored_files().into_iter().map(|(path, _)| path).find(is_store).unwrap();
    _ = fs::remove_file(store.with_extension("db-wal"));
    let rubbish = "not a database".repeat(1000);
    fs::write(&store, &rubbish).unwrap();
    let error = machine.fail(&["hub", "serve", "--port=0"]);
    assert!(error.contains("damaged") && error.contains("backup"), "{error}");
    assert_eq!(fs::read_to_string(store).unwrap(), rubbish);
}
