// The host's table of meshes, which kernels bind as `meshes`. Work is split by runs of vertices, not by mesh, so
// any mix of sizes keeps the GPU busy. The table ends with an entry that holds the totals.
#option COOPERATIVE: flag
#export Mesh

struct Mesh { first: u32, count: u32, baseVertex: i32, firstRun: u32, firstPoint: u32 }

fn meshOfRun(run: u32, meshCount: u32) -> u32 {
  var mesh = 0u;
  for (var left = meshCount; left > 1u; left -= left / 2u) {
    mesh = select(mesh, mesh + left / 2u, meshes[mesh + left / 2u].firstRun <= run);
  }
  return mesh;
}

fn runsOf(mesh: u32) -> u32 { return meshes[mesh + 1u].firstRun - meshes[mesh].firstRun; }

// The elements start, start + step, ... up to end.
struct Run { start: u32, end: u32, step: u32, baseVertex: i32 }

fn runOf(mesh: u32, run: u32) -> Run {
  let m = meshes[mesh];
  let runs = runsOf(mesh);
  let own = run - m.firstRun;
#if $COOPERATIVE
  return Run(m.first + own, m.first + m.count, runs, m.baseVertex);
#else
  let length = (m.count + runs - 1u) / runs;
  return Run(m.first + own * length, m.first + min((own + 1u) * length, m.count), 1, m.baseVertex);
#end
}
