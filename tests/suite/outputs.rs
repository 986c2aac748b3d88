//! The files that a run writes: ITF, DOT and the page.

use crate::helper::{example, execute, folder, input, run_with, snapshot};
use serde_json::{Value as Json, json};
use std::process::Command;
use tla_smt::Options;
use tla_smt::report::{dot, html, itf};
use tla_smt::run::Record;

const AWKWARD: &str = r#"---- MODULE Awkward ----
\* </script><!-- <b>"data goes here"</b> /* script */
VARIABLE s
Init == s = "plain"
Say(text) == s' = text
Next == Say("</script>\"\\l &amp;")
Plain == s = "plain"
===="#;
const AWKWARD_TEXT: &str = r#"</script>"\l &amp;"#;

fn page_data(page: &str) -> Json {
    let block = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    assert!(!block.contains('<'));
    serde_json::from_str(block).unwrap()
}

#[test]
fn the_users_text_stays_text() {
    let files = folder(&[("Awkward.tla", AWKWARD)]);
    let outputs = ["--html", "t.html", "--dot", "t.dot", "--itf", "t.json"];
    let result =
        execute(&files, &[&["check", "--invariant", "Plain", "--format", "json"], &outputs[..]].concat()).json();
    let read = |name| std::fs::read_to_string(files.path().join(name)).unwrap();

    assert_eq!(result["trace"]["states"][1]["s"], AWKWARD_TEXT);
    assert_eq!(serde_json::from_str::<Json>(&read("t.json")).unwrap(), result["trace"]);
    assert_eq!(page_data(&read("t.html"))["files"][0]["text"], AWKWARD);
    snapshot("awkward_graph", &read("t.dot"));
}

#[test]
fn itf_has_every_kind_of_value_and_the_loop() {
    let spec = "CONSTANT m\nVARIABLES x, n\nInit == n = 0 /\\ x = <<TRUE, m, {-2^70}, [f |-> \"s\"], 0 :> 1>>
        Next == n' = 1 /\\ x' = x\nNever == <>(n = 2)\nSpec == Init /\\ [][Next]_n /\\ WF_n(Next)";
    let run = run_with(&input(spec, "CONSTANT m = m PROPERTY Never"), &Options::default());
    let trace = json!(itf::ItfTrace::of(&run));
    let big = |digits: &str| json!({ "#bigint": digits });
    let set = json!({ "#set": [big("-1180591620717411303424")] });
    assert_eq!(trace["states"][0]["x"], json!([true, "m", set, { "f": "s" }, { "#map": [[big("0"), big("1")]] }]));
    assert_eq!((&trace["vars"], &trace["loop"]), (&json!(["x", "n"]), &json!(1)));
}

#[test]
fn the_graph_has_a_node_for_each_class_of_symmetric_states() {
    let spec =
        "CONSTANT P\nVARIABLE x\nInit == x = {}\nNext == \\E p \\in P : x' = x \\cup {p}\nSwaps == Permutations(P)";
    let options = Options { record: Record { graph: true, coverage: false }, ..Options::default() };
    let graph = dot::graph(&run_with(&input(spec, "CONSTANT P = {a, b, c} SYMMETRY Swaps"), &options)).unwrap();
    assert_eq!(graph.matches("label=\"x = ").count(), 4, "{graph}");
}

#[test]
fn the_page_places_each_process_in_the_pluscal_source() {
    let data = page_data(&html::page(&run_with(&example("counter/CounterRacy"), &Options::default())));
    let position = &data["stories"][0]["frames"][0]["positions"][1];
    let line = data["files"][0]["text"].as_str().unwrap().lines().nth(position["line"].as_u64().unwrap() as usize - 1);
    assert!(position["lane"] == "Worker 2" && line.unwrap().contains("Lookup:"), "{position}");
}

/// What `script` returns when it runs in the page.
fn in_browser(page: &str, script: &str) -> String {
    let helpers = "const press = (key) => document.dispatchEvent(new KeyboardEvent('keydown', { key }));
        const words = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent).join();";
    let probe = format!("<script>{helpers} document.body.textContent = (() => {{ {script} }})();</script></body>");
    let files = folder(&[("page.html", &page.replace("</body>", &probe))]);
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium refuses to run as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&files.path().metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", files.path().join("profile").display()));
    let dom = String::from_utf8(browser.arg(files.path().join("page.html")).output().unwrap().stdout).unwrap();
    dom.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0.trim().to_owned()
}

#[test]
#[ignore = "needs Chromium, on the PATH or in $CHROMIUM"]
fn the_page_steps_through_a_trace_in_a_browser() {
    let page = |input| html::page(&run_with(&input, &Options::default()));
    let game = page(example("tic-tac-toe/NoughtsHouse__fair"));
    let script = "press('End'); press('ArrowLeft'); return [words('#counter'), words('td.changed')];";
    assert_eq!(in_browser(&game, script), r#"state 9 of 10,"O""#);

    let diners = page(example("philosophers/DinersLefty__starves"));
    let script = "press('End'); $('forward').click(); return [current === story.loop, words('#lanes div')];";
    assert_eq!(in_browser(&diners, script), "true,Diner 0,Diner 1,Diner 2");

    let script = r#"$('steps').lastChild.click();
        return [JSON.parse(words('#variables .changed')) === '<\/script>"\\l &amp;', words('#source').includes('<b>')];"#;
    assert_eq!(in_browser(&page(input(AWKWARD, "INVARIANT Plain")), script), "true,true");

    let long = page(input("VARIABLE x\nInit == x = 1\nNext == x' = x + 1\nLow == x < 1000", "INVARIANT Low"));
    let script = "for (let i = 0; i < 2000; i++) press('ArrowRight'); return words('#counter');";
    assert_eq!(in_browser(&long, script), "state 1000 of 1000");
}
