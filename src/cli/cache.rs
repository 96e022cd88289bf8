use anyhow::Context;
use clap::Args;

use super::print;
use crate::model::Size;
use crate::render::CacheSummary;
use crate::store;

#[derive(Args)]
#[command(after_help = "Examples:\n  docket cache\n  docket cache --clear\n  docket cache --limit 20GiB")]
pub struct Cache {
    /// Remove everything that no running docket is using
    #[arg(long)]
    clear: bool,
    /// Keep the cache within this size from now on [default: 5GiB]
    #[arg(long, value_name = "SIZE")]
    limit: Option<Size>,
}

impl Cache {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let folder = store::root().context("there is no home folder for a cache; set XDG_CACHE_HOME")?;
        if let Some(Size(bytes)) = self.limit {
            store::set_limit(bytes)
                .with_context(|| format!("cannot write in {}; set XDG_CACHE_HOME", folder.display()))?;
            store::trim();
        }
        if self.clear {
            store::clear()?;
        }
        let summary = CacheSummary {
            folder,
            usage: store::usage(),
            limit: Size(store::limit()),
            was_cleared: self.clear,
        };
        print(summary).map(|()| 0)
    }
}
