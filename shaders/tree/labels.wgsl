// An object's label is its world's rank and, if it is an element of a mesh, its vertices. The labels of a tree are a table of
// worlds whose entries go on with the label of each leaf.
#include "layout.wgsl"
#include "worlds.wgsl"
#export LABEL_QUADS

const LABEL_QUADS = 1u + BUCKET;
alias Label = vec4u;

fn placeOfLabel(slot: u32) -> u32 { return slot / BUCKET * LABEL_QUADS + 1u + slot % BUCKET; }

fn shareAVertex(a: Label, b: Label) -> bool { return any((a.yzw == b.yyy) | (a.yzw == b.zzz) | (a.yzw == b.www)); }
