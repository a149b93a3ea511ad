# Reads a Trace Event file as a viewer would, to the form that viewing.h describes. It fails on
# slices of one thread that overlap without nesting, and on an arrow that binds to no slice.

def nanoseconds: . * 1000 | round;

def stack($frames): if . == null then [] else $frames[tostring] | (.parent | stack($frames)) + [.name] end;

def with_depths:
  reduce sort_by(.start)[] as $shape ({shapes: [], open: {}};
    if $shape.type != "slice" then .shapes += [$shape] else
      ($shape.track | tostring) as $track
      | [.open[$track][]? | select(. > $shape.start)] as $open
      | if $open != [] and $open[-1] < $shape.stop then error("\($shape.name) overlaps") else . end
      | .open[$track] = $open + [$shape.stop]
      | .shapes += [$shape + {depth: ($open | length)}]
    end)
  | .shapes;

(.otherData["prof.origin_ns"] | tonumber) as $origin
| .stackFrames as $frames
| ([.traceEvents[] | select(.ph == "M") | {key: "\(.name) \(.pid) \(.tid)", value: .args.name}]
   | from_entries) as $names
| {metadata: (.otherData | del(.["prof.origin_ns"])),
   shapes: (reduce (.traceEvents[] | select(.ph != "M")) as $event ([];
     ($origin + ($event.ts | nanoseconds)) as $start
     | if $event.ph == "s" or $event.ph == "f" then
         (map([.id, .type, .tid, .start, .category] == [$event.id, "slice", $event.tid, $start, $event.cat])
          | index(true) // error("an arrow has no slice")) as $slice
         | .[$slice][if $event.ph == "s" then "leaves" else "arrives" end] = $event.id
       else . + [$event | {
         type: {X: "slice", I: "instant", C: "counter", P: "sample"}[.ph],
         pid, tid, name, id,
         process: $names["process_name \(.pid) 0"],
         row: (if .ph == "C" then .name else $names["thread_name \(.pid) \(.tid)"] end),
         track: .tid,
         category: .cat,
         start: $start,
         stop: (if .dur then $start + (.dur | nanoseconds) else null end),
         source: .args["prof.source"],
         args: (.args // {} | del(.["prof.source"])),
         value: .args.value,
         stack: (.sf | stack($frames))
       }] end) | map(del(.id)) | with_depths | sort_by(.start, .row))}
