//! Finds the loops of a launch, from the branches that were really taken.
//!
//! Compilers rotate loops and move blocks out of line, so a loop is not a range of addresses.
//! It is a cycle in the flow of control: a strongly connected set of instructions.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::{Class, Line};

/// A loop's instructions, with their totals over all waves and iterations.
#[derive(Debug, Clone)]
pub struct Loop {
    lines: Vec<Line>,
    iterations: u64,
}

impl Loop {
    /// Instructions issued in the loop.
    pub fn instructions(&self) -> u64 {
        self.lines.iter().map(Line::count).sum()
    }

    /// Matrix instructions issued in the loop.
    pub fn matrix_instructions(&self) -> u64 {
        self.lines
            .iter()
            .filter(|line| line.class() == Class::Matrix)
            .map(Line::count)
            .sum()
    }

    /// Matrix FLOPs done in the loop.
    pub fn matrix_flops(&self) -> u64 {
        self.lines.iter().map(Line::matrix_flops).sum()
    }

    /// How many times a wave reached the loop's head.
    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// The instructions, by address.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }
}

/// Positions in the list of executed lines.
type Nodes = BTreeSet<usize>;

struct Graph {
    forward: Vec<Vec<usize>>,
    backward: Vec<Vec<usize>>,
}

impl Graph {
    fn new(lines: &[Line]) -> Self {
        let mut forward = vec![Vec::new(); lines.len()];
        let mut backward = forward.clone();
        for (from, line) in lines.iter().enumerate() {
            let falls = line.tally.count > line.tally.jumps && !line.text().starts_with("s_endpgm");
            let targets = [
                (falls, line.index + 1),
                (line.tally.jumps > 0, line.tally.target),
            ];
            for (_, index) in targets.into_iter().filter(|(taken, _)| *taken) {
                if let Ok(to) = lines.binary_search_by_key(&index, |line| line.index) {
                    forward[from].push(to);
                    backward[to].push(from);
                }
            }
        }
        Self { forward, backward }
    }

    /// The outermost loops among some nodes.
    fn loops(&self, within: &Nodes) -> Vec<Nodes> {
        let mut found: Vec<Nodes> = Vec::new();
        for &node in within {
            // Every cycle has an edge that goes to a lower address.
            let goes_back = self.forward[node].iter().any(|&to| to <= node);
            if goes_back && !found.iter().any(|body| body.contains(&node)) {
                let body = reach(&self.backward, node, &reach(&self.forward, node, within));
                found.extend((!body.is_empty()).then_some(body));
            }
        }
        found
    }

    /// The node at which a loop is entered.
    fn head(&self, body: &Nodes) -> Option<usize> {
        let is_entry =
            |&&node: &&usize| self.backward[node].iter().any(|from| !body.contains(from));
        body.iter().find(is_entry).or(body.first()).copied()
    }
}

/// The nodes that one or more steps from `start` lead to, never leaving `within`.
fn reach(edges: &[Vec<usize>], start: usize, within: &Nodes) -> Nodes {
    let (mut seen, mut stack) = (Nodes::new(), vec![start]);
    while let Some(node) = stack.pop() {
        stack.extend(
            edges[node]
                .iter()
                .filter(|to| within.contains(to) && seen.insert(**to)),
        );
    }
    seen
}

pub(crate) fn main_loop(lines: &[Line]) -> Option<Loop> {
    let graph = Graph::new(lines);
    let has_matrix = lines.iter().any(|line| line.matrix_flops() > 0);
    let measure = if has_matrix {
        Line::matrix_flops
    } else {
        Line::count
    };
    let work = |body: &Nodes| body.iter().map(|&node| measure(&lines[node])).sum::<u64>();
    let busiest = |within: &Nodes| {
        graph
            .loops(within)
            .into_iter()
            .min_by_key(|body| Reverse(work(body)))
    };

    let mut body = busiest(&(0..lines.len()).collect()).filter(|body| work(body) > 0)?;
    loop {
        let head = graph.head(&body)?;
        let mut inside = body.clone();
        inside.remove(&head);
        match busiest(&inside).filter(|inner| 4 * work(inner) > 3 * work(&body)) {
            Some(inner) => body = inner,
            None => {
                let iterations = lines[head].count();
                let lines = body.iter().map(|&node| lines[node].clone()).collect();
                return Some(Loop { lines, iterations });
            }
        }
    }
}
