//! The links of an index's page, as HTML (PEP 503) or as JSON (PEP 691), or of a folder.

use std::fs;
use std::path::Path;

use rocmkit_fetch::Address;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::host::read_text;

pub(super) const FORMS: &str = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) address: Address,
    pub(crate) is_yanked: bool,
    pub(crate) requires_python: Option<String>,
    /// Where its `METADATA` is served alone (PEP 658).
    pub(crate) metadata: Option<Address>,
}

impl Link {
    pub(crate) fn new(address: Address) -> Self {
        Self {
            address,
            is_yanked: false,
            requires_python: None,
            metadata: None,
        }
    }
}

#[derive(Deserialize)]
struct Project {
    files: Vec<Value>,
}

/// `page` is where `text` was found.
pub(super) fn of_page(page: &Address, text: &str) -> Result<Vec<Link>> {
    let malformed =
        |cause: String| Error::new(format_args!("the page at {page} is malformed: {cause}"));
    if text.trim_start().starts_with('{') {
        let project: Project =
            serde_json::from_str(text).map_err(|it| malformed(it.to_string()))?;
        return Ok(project
            .files
            .iter()
            .filter_map(|it| of_json(page, it))
            .collect());
    }
    let dom =
        tl::parse(text, tl::ParserOptions::default()).map_err(|it| malformed(it.to_string()))?;
    let tags = |name: &'static str| {
        let tags = dom.nodes().iter().filter_map(tl::Node::as_tag);
        tags.filter(move |it| it.name().as_utf8_str().eq_ignore_ascii_case(name))
    };
    let attribute = |tag: &tl::HTMLTag, name: &str| {
        let (_, value) = tag
            .attributes()
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(name))?;
        Some(html_escape::decode_html_entities(&value.unwrap_or_default()).into_owned())
    };
    let base = tags("base").find_map(|it| page.join(&attribute(it, "href")?));
    let link = |tag| {
        let address = base
            .as_ref()
            .unwrap_or(page)
            .join(&attribute(tag, "href")?)?;
        let metadata =
            attribute(tag, "data-core-metadata").or(attribute(tag, "data-dist-info-metadata"));
        Some(Link {
            is_yanked: attribute(tag, "data-yanked").is_some(),
            requires_python: attribute(tag, "data-requires-python"),
            metadata: (metadata.filter(|it| it != "false")).map(|it| {
                address
                    .with_suffix(".metadata")
                    .with_sha256(it.strip_prefix("sha256="))
            }),
            address,
        })
    };
    Ok(tags("a").filter_map(link).collect())
}

fn of_json(page: &Address, file: &Value) -> Option<Link> {
    let address = page
        .join(file["url"].as_str()?)?
        .with_sha256(file["hashes"]["sha256"].as_str());
    let is_set = |it: &&Value| !matches!(it, Value::Null | Value::Bool(false));
    let metadata = [&file["core-metadata"], &file["dist-info-metadata"]]
        .into_iter()
        .find(is_set);
    Some(Link {
        is_yanked: is_set(&&file["yanked"]),
        requires_python: file["requires-python"].as_str().map(str::to_owned),
        metadata: metadata.map(|it| {
            address
                .with_suffix(".metadata")
                .with_sha256(it["sha256"].as_str())
        }),
        address,
    })
}

/// Those of a page on this machine, or of a folder: its `index.html` if `is_index`, and else its files.
pub(super) fn of_path(path: &Path, is_index: bool) -> Result<Vec<Link>> {
    let index = Some(path.join("index.html")).filter(|it| is_index && it.is_file());
    let page = index.or(Some(path.to_owned()).filter(|it| it.is_file()));
    match page
        .as_ref()
        .and_then(|it| Some((it, Address::of_path(it)?)))
    {
        Some((page, address)) if page.extension().is_some_and(|it| it == "whl") => {
            Ok(vec![Link::new(address)])
        }
        Some((page, address)) => of_page(&address, &read_text(page)?),
        None => {
            let entries = fs::read_dir(path).map_err(|it| Error::reading(path, it))?;
            Ok(entries
                .flatten()
                .filter_map(|it| Address::of_path(&it.path()))
                .map(Link::new)
                .collect())
        }
    }
}

/// The forms are those of PEP 503, 592, 658 and 691.
#[cfg(test)]
#[test]
fn both_forms_give_the_same_links() {
    let html = r#"<HTML><base href="/files/"><A HREF="a%2Bb.whl#sha256=ab" data-requires-python="&gt;=3.9"
        data-core-metadata="sha256=cd">a+b.whl</A><br/><a data-yanked href='//other.test/c.whl?x=1&amp;y=2'>c</a>"#;
    let json = r#"{"files": [{"url": "../../files/a%2Bb.whl", "hashes": {"sha256": "ab"}, "requires-python": ">=3.9", "yanked": false,
        "core-metadata": {"sha256": "cd"}}, {"url": "https://other.test/c.whl?x=1&y=2", "hashes": {}, "yanked": "broken"}]}"#;
    for text in [html, json] {
        let links = of_page(&"https://h.test/simple/a/".parse().unwrap(), text).unwrap();
        let address = |it: &str| it.parse::<Address>().unwrap();
        assert_eq!(
            links[0].address,
            address("https://h.test/files/a%2Bb.whl#sha256=ab")
        );
        assert_eq!(
            links[0].metadata,
            Some(address("https://h.test/files/a%2Bb.whl.metadata#sha256=cd"))
        );
        assert_eq!(
            (links[0].is_yanked, links[0].requires_python.as_deref()),
            (false, Some(">=3.9"))
        );
        assert_eq!(
            (&links[1].address, links[1].is_yanked),
            (&address("https://other.test/c.whl?x=1&y=2"), true)
        );
    }
}
