//! The facts of one file.

use indexmap::IndexSet;

use super::constants::Expression;
use crate::core::Place;

#[derive(Debug, Default)]
pub struct FileFacts {
    pub package: Option<(String, Place)>,
    /// Dotted names, such as `java.util.Random` or `java.util.*`.
    pub imports: Vec<String>,
    /// Classes, interfaces, enums and records, nested ones too.
    pub classes: Vec<ClassFacts>,
    pub constructs: Vec<(Construct, Place)>,
    pub strings: Vec<(String, Place)>,
    /// Comments inside bodies that say something.
    pub step_comments: Vec<Place>,
    /// Comments inside bodies that are empty, an IDE's template or commented-out code.
    pub idle_comments: usize,
    /// Every name in the code, in order of first use.
    pub mentions: IndexSet<String>,
    /// The names that are used as types, or before a dot.
    pub type_mentions: IndexSet<String>,
    pub has_syntax_errors: bool,
}

#[derive(Debug)]
pub struct ClassFacts {
    pub name: String,
    pub place: Place,
    pub modifiers: Modifiers,
    pub doc: Doc,
    pub top_level: bool,
    /// The undeclared class of a compact source file, which is named after the file.
    pub implicit: bool,
    pub methods: Vec<MethodFacts>,
    pub constructors: Vec<MethodFacts>,
    pub variables: Vec<VariableFacts>,
    pub(super) assignments: Vec<(String, Expression)>,
}

/// A method or a constructor.
#[derive(Debug)]
pub struct MethodFacts {
    pub name: String,
    pub place: Place,
    pub modifiers: Modifiers,
    pub doc: Doc,
    /// Empty for a constructor.
    pub returns: String,
    /// Their types.
    pub parameters: Vec<String>,
    pub has_statements: bool,
}

#[derive(Debug)]
pub struct VariableFacts {
    pub name: String,
    pub place: Place,
    pub modifiers: Modifiers,
    /// Declared inside a body.
    pub local: bool,
    pub(super) value: Option<Expression>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_final: bool,
}

/// What stands directly above a declaration, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doc {
    Nothing,
    PlainComment,
    /// Javadoc that is empty or an IDE's template.
    Hollow,
    /// Real Javadoc, cut off from its class by a `package` or `import` line.
    AboveImports,
    /// Real Javadoc, below its method's header.
    BelowHeader,
    Real,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    While,
    DoWhile,
    For,
    ForEach,
    Switch,
    SwitchExpression,
}

impl ClassFacts {
    pub fn method(&self, name: &str) -> Option<&MethodFacts> {
        self.methods.iter().find(|method| method.name == name)
    }

    pub fn no_argument_constructor(&self) -> Option<&MethodFacts> {
        self.constructors.iter().find(|constructor| constructor.parameters.is_empty())
    }
}
