//! Types and signatures as text that stays the same when an item moves or is renamed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use rustdoc_types::{
    Abi, AssocItemConstraintKind, FunctionHeader, FunctionSignature, GenericArg, GenericArgs,
    GenericBound, GenericParamDefKind, Generics, Path, PreciseCapturingArg, Term,
    TraitBoundModifier, Type, WherePredicate,
};

use super::docs::{Docs, Ref};

/// Writes the types of one item.
pub(super) struct Writer<'a> {
    docs: &'a Docs,
    /// The path by which each public type and trait is called.
    names: &'a HashMap<Ref, String>,
    item: Ref,
    /// The type that is written as `Self`.
    pub(super) this: String,
    /// The first public type or trait of these crates that was written.
    pub(super) first_named: RefCell<Option<String>>,
    /// Whether one was written that users cannot name.
    pub(super) met_private: Cell<bool>,
}

fn joined<T>(all: impl IntoIterator<Item = T>, by: &str, text: impl Fn(T) -> String) -> String {
    let texts = all.into_iter().map(text).filter(|it| !it.is_empty());
    texts.collect::<Vec<_>>().join(by)
}

/// `text` between two others, or nothing if it is empty.
fn around(before: &str, text: &str, after: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!("{before}{text}{after}"),
    }
}

/// The name of another project's item, without the private modules that its releases may change.
pub(super) fn foreign_name(place: &[String]) -> String {
    match place {
        [root, module, .., name] if ["std", "core", "alloc"].contains(&&**root) => {
            format!("{module}::{name}")
        }
        [root, .., name] => format!("{root}::{name}"),
        _ => place.concat(),
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(docs: &'a Docs, names: &'a HashMap<Ref, String>, item: Ref) -> Self {
        Self {
            docs,
            names,
            item,
            this: String::new(),
            first_named: RefCell::default(),
            met_private: Cell::default(),
        }
    }

    pub(super) fn path(&self, path: &Path) -> String {
        let at = self.item.beside(path.id);
        let name = match self.docs.find_renamed(at) {
            Some((at, _)) if self.names.contains_key(&at) => {
                let name = &self.names[&at];
                (self.first_named.borrow_mut()).get_or_insert_with(|| name.clone());
                name.clone()
            }
            Some((_, item)) => {
                self.met_private.set(true);
                format!("private::{}", item.name.as_deref().unwrap_or_default())
            }
            None => foreign_name(self.docs.place(at)),
        };
        let text = name + &self.arguments(path.args.as_deref());
        if text == self.this {
            "Self".to_owned()
        } else {
            text
        }
    }

    fn arguments(&self, arguments: Option<&GenericArgs>) -> String {
        match arguments {
            None => String::new(),
            Some(GenericArgs::ReturnTypeNotation) => "(..)".to_owned(),
            Some(GenericArgs::Parenthesized { inputs, output }) => {
                format!("({}){}", self.types(inputs), self.output(output))
            }
            Some(GenericArgs::AngleBracketed { args, constraints }) => {
                let args = args.iter().map(|it| match it {
                    GenericArg::Lifetime(name) if name == "'_" => String::new(),
                    GenericArg::Lifetime(name) => name.clone(),
                    GenericArg::Type(it) => self.type_(it),
                    GenericArg::Const(it) => it.expr.clone(),
                    GenericArg::Infer => "_".to_owned(),
                });
                let constraints = constraints.iter().map(|it| match &it.binding {
                    AssocItemConstraintKind::Equality(to) => {
                        format!("{} = {}", it.name, self.term(to))
                    }
                    AssocItemConstraintKind::Constraint(by) => it.name.clone() + &self.bounded(by),
                });
                around("<", &joined(args.chain(constraints), ", ", |it| it), ">")
            }
        }
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Type(it) => self.type_(it),
            Term::Constant(it) => it.expr.clone(),
        }
    }

    fn types(&self, types: &[Type]) -> String {
        joined(types, ", ", |it| self.type_(it))
    }

    fn output(&self, output: &Option<Type>) -> String {
        around(" -> ", &self.types(output.as_slice()), "")
    }

    pub(super) fn type_(&self, type_: &Type) -> String {
        let mutable = |is: &bool| if *is { "mut " } else { "" };
        match type_ {
            Type::ResolvedPath(path) => self.path(path),
            Type::Generic(name) | Type::Primitive(name) => name.clone(),
            Type::DynTrait(it) => {
                let traits = it.traits.iter().map(|it| self.path(&it.trait_));
                format!(
                    "dyn {}",
                    joined(traits.chain(it.lifetime.clone()), " + ", |it| it)
                )
            }
            Type::FunctionPointer(it) => self.function(&it.header, &it.sig),
            Type::Tuple(types) if types.len() == 1 => format!("({},)", self.types(types)),
            Type::Tuple(types) => format!("({})", self.types(types)),
            Type::Slice(it) => format!("[{}]", self.type_(it)),
            Type::Array { type_, len } => format!("[{}; {len}]", self.type_(type_)),
            Type::Pat { type_, .. } => self.type_(type_),
            Type::ImplTrait(bounds) => format!("impl {}", self.bounds(bounds)),
            Type::Infer => "_".to_owned(),
            Type::RawPointer { is_mutable, type_ } => {
                format!("*{}{}", mutable(is_mutable), self.type_(type_))
            }
            Type::BorrowedRef {
                lifetime,
                is_mutable,
                type_,
            } => {
                let lifetime = around("", lifetime.as_deref().unwrap_or_default(), " ");
                format!("&{lifetime}{}{}", mutable(is_mutable), self.type_(type_))
            }
            Type::QualifiedPath {
                name,
                args,
                self_type,
                ..
            } => {
                format!(
                    "{}::{name}{}",
                    self.type_(self_type),
                    self.arguments(args.as_deref())
                )
            }
        }
    }

    fn bounds(&self, bounds: &[GenericBound]) -> String {
        joined(bounds, " + ", |bound| match bound {
            GenericBound::TraitBound {
                trait_, modifier, ..
            } => match modifier {
                TraitBoundModifier::Maybe => format!("?{}", self.path(trait_)),
                _ => self.path(trait_),
            },
            GenericBound::Outlives(lifetime) => lifetime.clone(),
            GenericBound::Use(captured) => {
                use PreciseCapturingArg::{Lifetime, Param};
                let names = joined(captured, ", ", |(Lifetime(it) | Param(it))| it.clone());
                format!("use<{names}>")
            }
        })
    }

    /// `: A + B`, or nothing.
    pub(super) fn bounded(&self, bounds: &[GenericBound]) -> String {
        around(": ", &self.bounds(bounds), "")
    }

    /// `<T: A> where T::B: C`, or nothing.
    pub(super) fn generics(&self, generics: &Generics) -> String {
        let outliving =
            |name, others: &[String]| format!("{name}{}", around(": ", &others.join(" + "), ""));
        let parameters = joined(&generics.params, ", ", |it| match &it.kind {
            GenericParamDefKind::Lifetime { outlives } => outliving(&it.name, outlives),
            // It stands for an `impl Trait` among the arguments.
            GenericParamDefKind::Type {
                is_synthetic: true, ..
            } => String::new(),
            GenericParamDefKind::Type {
                bounds, default, ..
            } => {
                let default = around(" = ", &self.types(default.as_slice()), "");
                format!("{}{}{default}", it.name, self.bounded(bounds))
            }
            GenericParamDefKind::Const { type_, default } => {
                let default = around(" = ", default.as_deref().unwrap_or_default(), "");
                format!("const {}: {}{default}", it.name, self.type_(type_))
            }
        });
        let predicates = joined(&generics.where_predicates, ", ", |it| match it {
            WherePredicate::BoundPredicate { type_, bounds, .. } => {
                self.type_(type_) + &self.bounded(bounds)
            }
            WherePredicate::LifetimePredicate { lifetime, outlives } => {
                outliving(lifetime, outlives)
            }
            WherePredicate::EqPredicate { lhs, rhs } => {
                format!("{} = {}", self.type_(lhs), self.term(rhs))
            }
        });
        around("<", &parameters, ">") + &around(" where ", &predicates, "")
    }

    /// Without `const`, which a function may gain, and without the names of its arguments.
    pub(super) fn function(
        &self,
        header: &FunctionHeader,
        signature: &FunctionSignature,
    ) -> String {
        let inputs = joined(&signature.inputs, ", ", |(name, type_)| match &**name {
            "self" => format!("self: {}", self.type_(type_)),
            _ => self.type_(type_),
        });
        format!(
            "{}{}{}fn({inputs}){}",
            if header.is_async { "async " } else { "" },
            if header.is_unsafe { "unsafe " } else { "" },
            if header.abi == Abi::Rust {
                ""
            } else {
                "extern "
            },
            self.output(&signature.output)
        )
    }
}
