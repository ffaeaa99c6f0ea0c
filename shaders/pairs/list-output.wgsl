// Where a walk puts its hits for neighbour lists.
#include "records.wgsl"
#include "queue.wgsl"
#option LISTS: flag

#if $LISTS
alias Found = u32;
const BOTH_WAYS = true;
// The first query's bit for each leaf of a bucket.
const FIRST_QUERY_BITS = 1u | (1u << GROUP) | (1u << (2u * GROUP)) | (1u << (3u * GROUP));

var<private> lastChunk: u32 = NO_CHUNK;
var<private> listLengths: array<u32, GROUP>;

fn append(task: Task, count: u32, countBefore: u32) -> bool {
  let words = 1u + RECORD_WORDS * queuedHits;
  let chunk = atomicAdd(&counters[RECORDED], words);
  if chunk <= params.room - words {
    found[chunk] = lastChunk;
    lastChunk = chunk;
    var at = 0u;
    loop {
      let hits = queuedAt(at);
      let place = chunk + 1u + RECORD_WORDS * at;
      at++;
      let bucket = hits.bucket | markOfTree() | select(0u, ENDS_CHUNK, at == queuedHits);
#if $GROUP == 1
      found[place] = bucket | (hits.bits << HITS_SHIFT);
#else
      found[place] = bucket;
      found[place + 1u] = hits.bits;
#end
#for q in 0..$GROUP
      listLengths[$q] += countOneBits((hits.bits >> $q) & FIRST_QUERY_BITS);
#end
      continuing { break if at == queuedHits; }
    }
  }
  return atomicAdd(&counters[FOUND], count) + count <= params.giveUpAfter;
}

fn finish(task: Task, count: u32) {
  atomicStore(&counters[LAST_CHUNKS + task.owner], lastChunk);
  for (var q = 0u; q < GROUP; q++) {
    let length = listLengths[q];
    let id = idOfQuery(slotOfQuery(min(firstQuery + q, queryCount() - 1u)), WITHIN_SET);
    if length > 0u && id < queryCount() { atomicAdd(&counters[params.firstCount + id], length); }
    if params.resumes != 0u { atomicStore(&counters[params.firstCount + sliceCountAt(task.owner, q)], length); }
  }
}
#end
