// The last step of every fit. The kernel supplies `fittedVolume(mesh)`. Its `params.decodeError` is how far a decoded
// coordinate may lie from its exact value: 0 unless the format is normalised.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"
#include "slabs.wgsl"

fn main(mesh: u32) {
  if mesh == 0u { reportWritten(params.threads); }
  var words = empty$Kind();
  if hasVertices(mesh) {
    words = store$Kind(fittedVolume(mesh));
    if state$Kind(words) != VOLUME_SOLID {
      writeInvalidVolume(mesh);
      reportInvalid($SECOND_SETu + mesh);
      return;
    }
  }
  writeVolume(mesh, words);
}
