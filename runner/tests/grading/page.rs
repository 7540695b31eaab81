//! The page, in a real browser.

use serde_json::json;

use crate::browser::Browser;
use crate::support::{Desk, installed};
use crate::{class, edit};

const HOSTILE: &str = "hostile<img src=x onerror=window.broken=1>'\"&amp;";
const NAMES: &str = "#board tbody th";

#[test]
fn the_page_sorts_opens_transcripts_and_keeps_hostile_text_inert() {
    if !installed("chromium") {
        return;
    }
    let names = ["picky", "right", "wasteful", HOSTILE].map(|name| format!("c/{name}"));
    let desk = class(&names.each_ref().map(String::as_str));
    desk.run("play lcs c --param n=4,6 --param k=3 --cases 12 --seed 3 --query-limit 30 --out run");
    let attack = "</title></script></svg><svg onload=window.broken=1><!--";
    edit(&desk, "run/run.json", |text| {
        text.replace("Crack", attack)
            .replace("\"n\"", &format!("\"{attack}\""))
            .replace("uniform", attack)
    });
    desk.run("report run --html report.html").exits(1);
    let mut browser = Browser::start(&desk);
    browser.open(&desk, "report.html");

    let order = |places: [usize; 4]| places.map(|place| names[place]["c/".len()..].to_owned());
    assert_eq!(browser.texts(NAMES), order([1, 2, 0, 3]));
    browser.click("#board th.name");
    assert_eq!(browser.texts(NAMES), order([3, 0, 1, 2]));
    browser.click("#board th.name");
    assert_eq!(browser.texts(NAMES), order([2, 1, 0, 3]));
    // By the accepted matches: 0 sorts before 21, and equals keep their rank.
    browser.click("#board thead th:nth-child(3)");
    assert_eq!(browser.texts(NAMES), order([3, 0, 1, 2]));
    assert_eq!(browser.texts("#grid tbody th"), order([3, 0, 1, 2]));
    assert_eq!(browser.texts("#grid .cell").len(), 4 * 24);

    browser.click("#grid tbody tr:nth-child(2) button");
    let marked = browser.texts("dialog[open] mark").concat();
    assert!(marked.starts_with("solver! ac") && marked.ends_with("rejected"), "{marked}");
    browser.click("dialog button");
    browser.click("#board tbody button");
    assert!(browser.texts("dialog[open] h2")[0].contains(HOSTILE));
    assert!(browser.texts("dialog[open] mark")[0].contains("</script><script>window.broken=1"));
    assert!(browser.texts("dialog[open] pre")[0].contains("<img src=x onerror=window.broken=1>"));
    browser.click("dialog button");

    let captions = browser.texts("figcaption");
    assert!(
        captions.len() == 4 && captions[0].starts_with(&format!("Most queries against {attack}"))
    );
    assert_eq!(browser.texts("svg text").iter().filter(|text| text.contains("limit")).count(), 4);

    let intruders =
        "[window.broken ?? 0, document.querySelectorAll('img, script, [onload]').length]";
    assert_eq!(browser.evaluate(intruders), json!([0, 2]));
    let backgrounds = ["light", "dark"].map(|scheme| {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.call("Emulation.setEmulatedMedia", json!({"features": features}));
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);

    pages_through_a_crowd(&mut browser);
    let count =
        |method: &str| browser.events.iter().filter(|event| event["method"] == method).count();
    assert_eq!(count("Network.requestWillBeSent"), 2, "a page needs only itself");
    assert_eq!(
        count("Runtime.exceptionThrown") + count("Log.entryAdded"),
        0,
        "{:?}",
        browser.events
    );
}

/// In the same browser, since one takes long to start.
fn pages_through_a_crowd(browser: &mut Browser) {
    let desk = Desk::new();
    desk.run("play lcs --strategy insertion --param n=2 --cases 450 --seed 1 --out run").exits(0);
    edit(&desk, "run/run.json", |text| {
        let idle =
            (1..=44).map(|n| format!(r#"{{"name": "idle{n}", "key": "{n}", "arguments": []}},"#));
        text.replace("\"solvers\": [", &format!("\"solvers\": [{}", String::from_iter(idle)))
    });
    desk.run("report run --html crowd.html").exits(1);
    browser.open(&desk, "crowd.html");
    assert!(browser.texts(".notice")[0].starts_with("Incomplete"));
    assert_eq!(browser.texts("#grid .accepted").len(), 150);
    browser.click("#next");
    browser.click("#next");
    assert_eq!(browser.texts(NAMES), ["idle40", "idle41", "idle42", "idle43", "idle44"]);
    browser.click("#filter");
    browser.call("Input.insertText", json!({"text": "SERT"}));
    assert_eq!(browser.texts("tbody th"), ["insertion"; 2]);
}
