//! Keeps the targets of a list that have MFMA, as `rocmkit targets LIST --needs mfma` does.

#![allow(clippy::print_stdout)]

use rocmkit_api::{Error, MachineSpec, TargetsQuery};

fn main() -> Result<(), Error> {
    let mut query = TargetsQuery::default();
    query.list.text = Some("gfx90a;gfx942;gfx1100".to_owned());
    query.needs.push("mfma".to_owned());

    let answer = rocmkit_api::targets(&query, &MachineSpec::default())?;
    println!("{}", answer.targets);
    for (severity, remark) in answer.remarks() {
        println!("{severity}: {remark}");
    }
    Ok(())
}
