//! A strategy, as it is sent to a worker.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::bundle::SentBundle;
use crate::problem::{BUILT_IN_PROBLEMS, Problem};
use crate::process::FOLDER_BYTES;
use crate::program::{Builder, Origin, SentFiles};
use crate::strategy::{Kind, Strategy};
use crate::transfer::{FileSource, FileStore, Offer, Tree, is_below};

#[derive(Serialize, Deserialize)]
pub struct SentStrategy {
    name: String,
    kind: SentKind,
    tree: Tree,
    /// These files were read for the tree.
    #[serde(skip)]
    pub sources: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
enum SentKind {
    BuiltIn(String),
    Path { place: Place, language: Option<String>, arguments: Vec<String> },
    Command(Vec<String>),
    Submission(SentBundle),
    Outputs(SentBundle),
}

#[derive(Serialize, Deserialize)]
enum Place {
    InTree(PathBuf),
    /// The program is at this index among those that its package declares, and has come with the problem.
    InPackage(usize),
}

pub struct FetchedStrategy {
    pub strategy: Strategy,
    pub folder: TempDir,
}

impl SentStrategy {
    /// Returns `None` for a strategy that only this process can judge.
    pub fn of(
        strategy: &Strategy,
        problem: &Problem,
        builder: &Builder<'_>,
        offer: &Offer,
    ) -> anyhow::Result<Option<Self>> {
        let (mut tree, mut sources) = (Tree::default(), Vec::new());
        let kind = match &strategy.kind {
            Kind::Function(_) | Kind::Unusable(_) => return Ok(None),
            Kind::BuiltIn(solver) => SentKind::BuiltIn(solver.name.to_owned()),
            Kind::Outputs(bundle) => SentKind::Outputs(SentBundle::of(bundle, u64::MAX, offer)?),
            Kind::Program(Origin::Submission(bundle)) => {
                SentKind::Submission(SentBundle::of(bundle, 2 * FOLDER_BYTES, offer)?)
            }
            Kind::Program(Origin::Command { words, .. }) => SentKind::Command(words.clone()),
            Kind::Program(Origin::Path { path, language, arguments }) => {
                let absolute = std::path::absolute(path)?;
                let declared = problem.conventions().and_then(|conventions| {
                    let own = conventions.declared(&absolute)?;
                    conventions.programs.iter().position(|program| program.path == own.path)
                });
                let place = match declared {
                    Some(index) => Place::InPackage(index),
                    None => {
                        let SentFiles { place, files } =
                            builder.send(path, &mut tree, offer).context(path.display().to_string())?;
                        sources = files;
                        Place::InTree(place)
                    }
                };
                SentKind::Path { place, language: language.clone(), arguments: arguments.clone() }
            }
        };
        Ok(Some(Self { name: strategy.name.clone(), kind, tree, sources }))
    }

    pub fn fetch(
        self,
        problem: &Problem,
        store: &FileStore,
        source: &dyn FileSource,
    ) -> anyhow::Result<FetchedStrategy> {
        let folder = self.tree.unpack(store, source)?;
        let unknown = "the job names a solver that this docket lacks; run the same one on every machine";
        let kind = match self.kind {
            SentKind::BuiltIn(name) => {
                let mut solvers = BUILT_IN_PROBLEMS.iter().flat_map(|problem| problem.solvers());
                Kind::BuiltIn(*solvers.find(|solver| solver.name == name).context(unknown)?)
            }
            SentKind::Outputs(bundle) => Kind::Outputs(bundle.fetch(store, source)?.into()),
            SentKind::Submission(bundle) => {
                Kind::Program(Origin::Submission(bundle.fetch(store, source)?.into()))
            }
            SentKind::Command(words) => {
                Kind::Program(Origin::Command { words, folder: folder.path().into() })
            }
            SentKind::Path { place, language, arguments } => {
                let path = match place {
                    Place::InTree(path) => {
                        ensure!(is_below(&path), "{} lies outside the folder that was sent", path.display());
                        folder.path().join(path)
                    }
                    Place::InPackage(index) => {
                        let declared =
                            problem.conventions().and_then(|conventions| conventions.programs.get(index));
                        declared.context(unknown)?.path.clone()
                    }
                };
                Kind::Program(Origin::Path { path, language, arguments })
            }
        };
        Ok(FetchedStrategy { strategy: Strategy { name: self.name, kind }, folder })
    }
}
