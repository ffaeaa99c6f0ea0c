#export PassStatus SERIAL_BITS

struct PassStatus {
  written: u32,
  needed: u32,
  invalid: u32,
  flags: u32,
  // 0xffffffff minus the lowest invalid index; 0 if there is none.
  firstInvalid: u32,
  // Counts the pass's encodes. Above SERIAL_BITS stand the flags that only earlier ones set.
  serial: u32,
  staticWritten: u32,
  staticNeeded: u32,
}

const SERIAL_BITS = 20u;

const STATUS_OVERFLOW = $OVERFLOWu;
const STATUS_STATIC_OVERFLOW = $STATIC_OVERFLOWu;
const STATUS_BAD_COUNT = $BAD_COUNTu;
const STATUS_BAD_INDEX = $BAD_INDEXu;
const STATUS_STOPPED_EARLY = $STOPPED_EARLYu;
const STATUS_INPUTS_OVERWRITTEN = $INPUTS_OVERWRITTENu;
const STATUS_STATIC_MISSING = $STATIC_MISSINGu;
const STATUS_OVER_BUDGET = $OVER_BUDGETu;
const STATUS_BAD_INPUT = $BAD_INPUTu;
