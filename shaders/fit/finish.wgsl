// The last step of every fit. The including kernel supplies `fittedVolume(mesh)`.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/write-volume.wgsl"
#include "slabs.wgsl"

// How far a decoded coordinate may lie from its exact value: 0 unless the format is normalised.
@param decodeError: f32;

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
