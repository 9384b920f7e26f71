//! What the configuration says of the methods that the table lacks.

/// What the configuration says of library methods, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls {
    pub releases: Vec<String>,
    pub eager: Vec<String>,
    pub lazy: Vec<String>,
}

impl Calls {
    pub fn describes(&self, name: &str) -> bool {
        [&self.releases, &self.eager, &self.lazy].into_iter().flatten().any(|described| described == name)
    }
}
