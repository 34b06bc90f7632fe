//! What users can rely on, item by item. A change breaks them if it makes one of these facts untrue.

use std::collections::HashMap;

use rustdoc_types::{
    Attribute, Enum, Id, Impl, Item, ItemEnum, StructKind, Trait, VariantKind, Visibility,
};

use super::docs::{Docs, Ref, is_hidden};
use super::list::{List, SAME_AS};
use super::signature::{Writer, foreign_name};

/// Traits that rustdoc lists, and that stable Rust cannot name.
const UNSTABLE: [&str; 4] = [
    "marker::Freeze",
    "marker::StructuralPartialEq",
    "marker::UnsafeUnpin",
    "clone::TrivialClone",
];

/// One public path to an item.
struct Export<'a> {
    path: String,
    at: Ref,
    item: &'a Item,
    is_alias: bool,
}

struct Facts<'a> {
    docs: &'a Docs,
    names: &'a HashMap<Ref, String>,
    list: List,
}

/// A type that has several paths is called by the one that `saved` calls it by.
pub(super) fn of(docs: &Docs, saved: &List) -> List {
    let mut walk = Walk {
        docs,
        exports: Vec::new(),
        inside: Vec::new(),
        list: List::default(),
    };
    for (index, it) in docs.crates.iter().enumerate() {
        let root = Ref(index, it.root);
        walk.module(&docs.place(root).concat(), root);
    }
    let Walk {
        mut exports, list, ..
    } = walk;

    exports.sort_by_cached_key(|it| {
        let is_at_home = it.path.split("::").next() == docs.place(it.at).first().map(|it| &**it);
        (
            !saved.is_first_path(&it.path),
            !is_at_home,
            it.is_alias,
            it.path.len(),
            it.path.clone(),
        )
    });
    let mut names = HashMap::new();
    for export in &exports {
        if let ItemEnum::Struct(_)
        | ItemEnum::Union(_)
        | ItemEnum::Enum(_)
        | ItemEnum::Trait(_)
        | ItemEnum::TypeAlias(_) = export.item.inner
        {
            names
                .entry(export.at)
                .or_insert_with(|| export.path.clone());
        }
    }

    let mut facts = Facts {
        docs,
        names: &names,
        list,
    };
    exports.iter().for_each(|export| facts.export(export));
    // An impl may lie in another crate than its type.
    for (index, it) in docs.crates.iter().enumerate() {
        for item in it
            .index
            .values()
            .filter(|it| it.crate_id == 0 && !is_hidden(it))
        {
            if let ItemEnum::Impl(block) = &item.inner {
                facts.impl_(Ref(index, item.id), block);
            }
        }
    }
    facts.list
}

/// Finds every public path.
struct Walk<'a> {
    docs: &'a Docs,
    exports: Vec<Export<'a>>,
    /// The modules being walked: re-exports can lead back into one.
    inside: Vec<Ref>,
    list: List,
}

impl Walk<'_> {
    /// Adds what `use module::*` would bring in.
    fn module(&mut self, path: &str, at: Ref) {
        let docs = self.docs;
        let Some((at, item)) = docs.find(at).filter(|(at, _)| !self.inside.contains(at)) else {
            return;
        };
        let members = match &item.inner {
            ItemEnum::Module(it) => &it.items,
            ItemEnum::Enum(it) => &it.variants,
            _ => return,
        };
        self.inside.push(at);
        for member in docs.shown(at, members) {
            match (&member.inner, &member.name) {
                (ItemEnum::Use(import), _) => match import.id.map(|id| at.beside(id)) {
                    Some(target) if import.is_glob => self.module(path, target),
                    Some(target) => self.item(format!("{path}::{}", import.name), target),
                    None => {}
                },
                (_, Some(name)) => self.item(format!("{path}::{name}"), at.beside(member.id)),
                _ => {}
            }
        }
        self.inside.pop();
    }

    fn item(&mut self, path: String, at: Ref) {
        let docs = self.docs;
        let (Some((written_at, written)), Some((at, item))) =
            (docs.find(at), docs.find_renamed(at))
        else {
            return self
                .list
                .add(&path, format!("use {}", foreign_name(docs.place(at))));
        };
        match (&item.inner, docs.place(at)) {
            _ if is_hidden(written) => {}
            // A sibling under its own name has a list of its own.
            (_, [name]) if path.ends_with(&format!("::{name}")) => {
                self.list.add(&path, format!("use {name}"))
            }
            (ItemEnum::Module(_), _) => {
                self.list.add(&path, "mod");
                self.module(&path, at);
            }
            _ => self.exports.push(Export {
                path,
                at,
                item,
                is_alias: at != written_at,
            }),
        }
    }
}

impl<'a> Facts<'a> {
    fn writer(&self, at: Ref) -> Writer<'a> {
        Writer::new(self.docs, self.names, at)
    }

    fn export(
        &mut self,
        &Export {
            ref path,
            at,
            item,
            is_alias,
        }: &Export<'_>,
    ) {
        // Through an alias, variants cannot be imported and a constructor cannot be called.
        let needs_own_name = match &item.inner {
            ItemEnum::Enum(_) => true,
            ItemEnum::Struct(it) => {
                !is_open(item)
                    && match &it.kind {
                        StructKind::Unit => true,
                        StructKind::Tuple(fields) => fields.iter().all(Option::is_some),
                        StructKind::Plain { .. } => false,
                    }
            }
            _ => false,
        };
        if needs_own_name && !is_alias {
            self.list.add(path, "no alias");
        }
        match self.names.get(&at).filter(|&first| first != path) {
            Some(first) => self.list.add(path, format!("{SAME_AS}{first}")),
            None => self.item(path, at, item, &self.writer(at), ""),
        }
    }

    /// `within` is the head of the generic impl that holds the item.
    fn item(&mut self, path: &str, at: Ref, item: &Item, writer: &Writer<'_>, within: &str) {
        let fact = match &item.inner {
            ItemEnum::Function(it) => {
                if it.header.is_const {
                    self.list.add(path, format!("const{within}"));
                }
                let generics = writer.generics(&it.generics);
                format!("{} {generics}", writer.function(&it.header, &it.sig))
            }
            ItemEnum::Struct(it) => {
                match &it.kind {
                    StructKind::Unit => self.fields(path, at, item, "unit", &[], false),
                    StructKind::Tuple(fields) => self.tuple(path, at, item, fields),
                    StructKind::Plain {
                        fields,
                        has_stripped_fields,
                    } => self.fields(path, at, item, "named", fields, *has_stripped_fields),
                }
                format!("struct{}", writer.generics(&it.generics))
            }
            ItemEnum::Union(it) => {
                self.fields(path, at, item, "named", &it.fields, it.has_stripped_fields);
                format!("union{}", writer.generics(&it.generics))
            }
            ItemEnum::Enum(it) => {
                self.variants(path, at, item, it);
                format!("enum{}", writer.generics(&it.generics))
            }
            ItemEnum::Variant(it) => {
                match &it.kind {
                    VariantKind::Plain => self.fields(path, at, item, "unit", &[], false),
                    VariantKind::Tuple(fields) => self.tuple(path, at, item, fields),
                    VariantKind::Struct {
                        fields,
                        has_stripped_fields,
                    } => self.fields(path, at, item, "named", fields, *has_stripped_fields),
                }
                "variant".to_owned()
            }
            ItemEnum::Trait(it) => {
                self.trait_(path, at, it);
                let word = if it.is_unsafe {
                    "unsafe trait"
                } else {
                    "trait"
                };
                format!(
                    "{word}{}{}",
                    writer.generics(&it.generics),
                    writer.bounded(&it.bounds)
                )
            }
            ItemEnum::StructField(type_) => format!("field: {}", writer.type_(type_)),
            ItemEnum::TypeAlias(it) => format!(
                "type{} = {}",
                writer.generics(&it.generics),
                writer.type_(&it.type_)
            ),
            ItemEnum::AssocType {
                generics, bounds, ..
            } => format!(
                "type{}{}",
                writer.generics(generics),
                writer.bounded(bounds)
            ),
            ItemEnum::Constant { type_, .. } | ItemEnum::AssocConst { type_, .. } => {
                format!("const: {}", writer.type_(type_))
            }
            ItemEnum::Static(it) if it.is_mutable => {
                format!("static mut: {}", writer.type_(&it.type_))
            }
            ItemEnum::Static(it) => format!("static: {}", writer.type_(&it.type_)),
            other => format!("{:?}", other.item_kind()).to_lowercase(),
        };
        self.list.add(path, format!("{}{within}", fact.trim_end()));
    }

    fn members(&mut self, path: &str, at: Ref, ids: &[Id], writer: &Writer<'_>, within: &str) {
        for member in self.docs.shown(at, ids) {
            if matches!(member.visibility, Visibility::Public | Visibility::Default) {
                self.item(
                    &format!("{path}::{}", name(member)),
                    at,
                    member,
                    writer,
                    within,
                );
            }
        }
    }

    /// The members' names, hidden ones too, in an order that does not depend on the source's.
    fn names(&self, at: Ref, ids: &[Id], wanted: impl Fn(&Item) -> bool) -> String {
        let items = ids.iter().filter_map(|&id| self.docs.find(at.beside(id)));
        let mut names: Vec<_> = items
            .filter(|(_, it)| wanted(it))
            .map(|(_, it)| name(it))
            .collect();
        names.sort_unstable();
        names.join(", ")
    }

    fn tuple(&mut self, path: &str, at: Ref, item: &Item, fields: &[Option<Id>]) {
        let public: Vec<_> = fields.iter().flatten().copied().collect();
        self.fields(
            path,
            at,
            item,
            "tuple",
            &public,
            public.len() < fields.len(),
        );
    }

    fn fields(
        &mut self,
        path: &str,
        at: Ref,
        item: &Item,
        form: &str,
        fields: &[Id],
        has_private: bool,
    ) {
        self.members(path, at, fields, &self.writer(at), "");
        if !has_private && !is_open(item) {
            let names = self.names(at, fields, |_| true);
            self.list.add(path, format!("exactly {form} {{{names}}}"));
        }
    }

    fn variants(&mut self, path: &str, at: Ref, item: &Item, it: &Enum) {
        self.members(path, at, &it.variants, &self.writer(at), "");
        if !it.has_stripped_variants && !is_open(item) {
            let names = self.names(at, &it.variants, |_| true);
            self.list.add(path, format!("exactly {{{names}}}"));
        }
        // An enum without fields can be cast with `as`.
        let (mut numbers, mut next) = (Vec::new(), 0);
        for (_, item) in it
            .variants
            .iter()
            .filter_map(|&id| self.docs.find(at.beside(id)))
        {
            match &item.inner {
                ItemEnum::Variant(it) if it.kind == VariantKind::Plain && !is_open(item) => {
                    let stated = it
                        .discriminant
                        .as_ref()
                        .and_then(|it| it.value.parse().ok());
                    let number: i128 = stated.unwrap_or(next);
                    numbers.extend((!is_hidden(item)).then_some((name(item), number)));
                    next = number + 1;
                }
                _ => return,
            }
        }
        for (name, number) in numbers {
            self.list
                .add(&format!("{path}::{name}"), format!("number {number}"));
        }
    }

    fn trait_(&mut self, path: &str, at: Ref, it: &Trait) {
        self.members(path, at, &it.items, &self.writer(at), "");
        let required = self.names(at, &it.items, |member| match &member.inner {
            ItemEnum::Function(it) => !it.has_body,
            ItemEnum::AssocConst { value, .. } => value.is_none(),
            _ => true,
        });
        self.list.add(path, format!("requires {{{required}}}"));
        if it.is_dyn_compatible {
            self.list.add(path, "dyn");
        }
    }

    fn impl_(&mut self, at: Ref, it: &Impl) {
        if it.is_negative || it.blanket_impl.is_some() {
            return;
        }
        let mut writer = self.writer(at);
        let type_ = writer.type_(&it.for_);
        writer.this.clone_from(&type_);
        let trait_ = it.trait_.as_ref().map(|it| writer.path(it));
        let Some(owner) = writer
            .first_named
            .take()
            .filter(|_| !writer.met_private.get())
        else {
            return;
        };
        let head = match (writer.generics(&it.generics), type_ == owner) {
            (generics, true) if generics.is_empty() => String::new(),
            (generics, _) => format!(" for {type_} {generics}").trim_end().to_owned(),
        };
        match trait_ {
            None => self.members(&owner, at, &it.items, &writer, &head),
            Some(trait_) if UNSTABLE.contains(&&*trait_) => {}
            Some(trait_) => {
                self.list.add(&owner, format!("impl {trait_}{head}"));
                for member in self.docs.shown(at, &it.items) {
                    if let ItemEnum::AssocType {
                        type_: Some(type_), ..
                    } = &member.inner
                    {
                        let (name, type_) = (name(member), writer.type_(type_));
                        self.list
                            .add(&owner, format!("impl {trait_}{head} with {name} = {type_}"));
                    }
                }
            }
        }
    }
}

fn name(item: &Item) -> &str {
    item.name.as_deref().unwrap_or_default()
}

fn is_open(item: &Item) -> bool {
    item.attrs.contains(&Attribute::NonExhaustive)
}
