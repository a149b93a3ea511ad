# Replays what protoc prints of a trace as a viewer would, to the form that viewing.h describes.
# It fails on an unknown field, on an id that is used before its sequence defines it, and on
# unmatched ends.

def need(what): if . == null then error("missing " + what) else . end;

# Texts keep protoc's escapes.
def scalar: if startswith("\"") then .[1:-1] elif test("^-?[0-9]") then tonumber else . end;

# Every field becomes an array of its values.
def parse:
  reduce (inputs | ltrimstr(match("^ *").string)) as $line ([{}];
    if $line | test("^[0-9]") then error("unknown field " + $line)
    elif $line == "}" then .[-1] as $inner | .[:-1] | .[-1][$inner.field] += [$inner | del(.field)]
    elif $line | endswith(" {") then . + [{field: $line[:-2]}]
    else ($line | index(": ")) as $at | .[-1][$line[:$at]] += [$line[$at + 2:] | scalar]
    end)
  | .[0].packet;

def sequence: .sequences[.sequence_id];
def interned($table; $iid): sequence.interned["\($table) \($iid)"] | need("\($table) \($iid)");
def text($table; $iid): interned($table; $iid).name[0];

def add_track($track):
  .tracks[$track.uuid[0] | tostring] =
    if $track.process then $track.process[0] | {pid: .pid[0], process: .process_name[0]}
    elif $track.thread then $track.thread[0] as $thread
      | (first(.tracks[] | select(.pid == $thread.pid[0])) // null | need("process"))
        + {tid: $thread.tid[0], row: $thread.thread_name[0]}
    elif $track.parent_uuid then (.tracks[$track.parent_uuid[0] | tostring] | need("parent"))
      + {row: $track.name[0], unit: $track.counter[0].unit_name[0]}
    else {} end;

def event($packet):
  $packet.track_event[0] as $event | . as $state
  | (.tracks[$event.track_uuid[0] | tostring] | need("track")) + {
      track: $event.track_uuid[0],
      type: $event.type[0],
      start: $packet.timestamp[0],
      name: (($event.name_iid[0] | values as $iid | $state | text("event_names"; $iid)) // null),
      category: (($event.category_iids[0] | values as $iid | $state
        | text("event_categories"; $iid)) // null),
      source: (($event.source_location_iid[0] | values as $iid | $state
        | interned("source_locations"; $iid) | "\(.file_name[0]):\(.line_number[0])") // null),
      args: ([$event.debug_annotations[]? as $arg | {
        key: ($arg.name[0] // text("debug_annotation_names"; $arg.name_iid[0])),
        value: ($arg | .uint_value // .int_value // .double_value // .string_value)[0]
      }] | from_entries),
      value: $event.double_counter_value[0],
      leaves: $event.flow_ids[0],
      arrives: $event.terminating_flow_ids[0]
    };

# The trace processor looks up a sample's thread only after it has read on, so that must not change.
def set_thread($thread):
  if sequence | need("start of the sequence") | .thread | . and .tid != $thread.tid
  then error("two threads on a sequence") else sequence.thread = $thread end;

def sample($sample):
  (.clock | select(. == 3) // null | need("monotonic clock")) as $_
  | (sequence.thread | need("thread")) as $thread
  | first(.tracks[] | select(.pid == $thread.pid[0] and .tid == $thread.tid[0])) + {
      type: "sample",
      start: (($thread.reference_timestamp_us[0] + $sample.timestamp_delta_us[0]) * 1000),
      stack: [interned("callstacks"; $sample.callstack_iid[0]).frame_ids[] as $id
        | interned("frames"; $id) as $frame
        | text("mapping_paths"; interned("mappings"; $frame.mapping_id[0]).path_string_ids[0]) as $_
        | text("function_names"; $frame.function_name_id[0])]
    };

def resolve:
  reduce .[] as $packet ({sequences: {}, tracks: {}, events: [], metadata: {}};
    .sequence_id = ($packet.trusted_packet_sequence_id[0] | tostring)
    | if ($packet.sequence_flags[0] // 0) % 2 == 1 then sequence.interned = {} else . end
    | reduce ($packet.interned_data[0] // {} | to_entries[] | {key, entry: .value[]}) as $new (.;
      sequence.interned["\($new.key) \($new.entry.iid[0])"] = $new.entry)
    | if $packet.track_descriptor then add_track($packet.track_descriptor[0])
      elif $packet.track_event then .events += [event($packet)]
      elif $packet.clock_snapshot then .clock = $packet.clock_snapshot[0].primary_trace_clock[0]
      elif $packet.thread_descriptor then set_thread($packet.thread_descriptor[0])
      elif $packet.streaming_profile_packet then
        .events += [sample($packet.streaming_profile_packet[0])]
      else $packet.trace_attributes[0].attribute[0] as $pair
        | .metadata[$pair.key[0]] = $pair.string_value[0]
      end);

def replay:
  reduce sort_by(.start)[] as $event ({shapes: [], open: {}};
    ($event.track | tostring) as $track | (.open[$track] // []) as $open
    | if $event.type == "TYPE_SLICE_BEGIN" then
        .open[$track] += [.shapes | length]
        | .shapes += [$event + {type: "slice", depth: ($open | length)}]
      elif $event.type == "TYPE_SLICE_END" then
        .shapes[$open[-1] | need("begin")].stop = $event.start | .open[$track] = $open[:-1]
      else .shapes += [$event | .type |= (ltrimstr("TYPE_") | ascii_downcase)]
      end)
  | if [.open[][]] != [] then error("a slice has no end") else .shapes end;

parse | resolve | (.metadata["prof.origin_ns"] | tonumber) as $origin
| {metadata: (.metadata | del(.["prof.origin_ns"])),
   shapes: (.events | map(.start += $origin) | replay | sort_by(.start, .row))}
