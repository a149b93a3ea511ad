/* How the report looks as text and CSV, and what becomes of awkward names in each format. */
#include "support/command.h"

#include <string.h>

static void make_store_of_names(const char *const *names)
{
    prof_writer *writer = open_part();
    for (size_t i = 0; names[i]; i++)
        put_region(writer, names[i], 0, 0, 1000 - i);
    close_part(writer);
}

static const char *long_name(void)
{
    static char name[65537];
    memset(name, 'n', sizeof name - 1);
    name[0] = '<';
    name[sizeof name - 2] = '>';
    return name;
}

static const char *table_of(const char *text)
{
    const char *table = strstr(text, "\n\nregion ");
    REQUIRE(table);
    return table + 2;
}

Test(formats, text_is_aligned_and_in_human_units)
{
    make_solver_store();
    struct outcome outcome =
        process_run(STRINGS(PROF_COMMAND, "report", "--tree", the_store()), STRINGS("COLUMNS=60"));
    ASSERT_TEXT(table_of(output_of(outcome)),
                "region    calls    total  total%     self     mean      max\n"
                "main          1  10.0 us    76.9  3.00 us  10.0 us  10.0 us\n"
                "  solve       2  6.00 us    46.2  4.50 us  3.00 us  4.00 us\n"
                "    halo      2  1.50 us    11.5  1.50 us   750 ns  1.00 us\n"
                "  write       1  1.00 us     7.7  1.00 us  1.00 us  1.00 us\n"
                "solve         1  3.00 us    23.1  3.00 us  3.00 us  3.00 us\n");
}

Test(formats, a_long_signature_keeps_what_tells_it_apart)
{
    make_store_of_names(STRINGS(
        "void at::native::(anonymous namespace)::norm<c10::Half, 4>(int, f<g(int)>, float const*)",
        "void solver::relax<float>(float const*, float const*, float*, int)", "short(float const*)",
        "a region whose name is too long for its column level(3)"));
    const char *table = table_of(output_on_terminal(STRINGS("report", the_store()), 60, 24));
    ASSERT_CONTAINS(table, "\nat::native::norm<c10::Half, 4> ");
    ASSERT_CONTAINS(table, "\nsolver::relax<float> ");
    ASSERT_CONTAINS(table, "\nshort(float const*) ");
    ASSERT_CONTAINS(table, "level(3) ");
}

Test(formats, large_counters_are_in_human_units)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .name = "rss", .unit = "bytes");
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .counter = 1, .value = 0x1.8p30);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "flops", .value = -2.68e6);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "flops", .value = 999.99e6);
    close_part(writer);
    const char *text = TEXT_OF("report");
    ASSERT_CONTAINS(text, " 1.50 GiB ");
    ASSERT_CONTAINS(text, " -2.680 M ");
    ASSERT_CONTAINS(text, " 1.000 G");
}

Test(formats, a_number_stays_with_its_unit)
{
    make_solver_store();
    for (int width = 40; width < 60; width++) {
        struct outcome outcome = process_run(STRINGS(PROF_COMMAND, "report", the_store()),
                                             STRINGS(scratch_text("COLUMNS=%d", width)));
        ASSERT_CONTAINS(output_of(outcome), " 7.50 us");
        cr_assert_null(strstr(outcome.out, "7.50\n"));
    }
}

Test(formats, durations_round_into_the_next_unit)
{
    static const struct {
        uint64_t ns;
        const char *text;
    } cases[] = {
        {999, " 999 ns"},        {9996, " 10.0 us"},           {999600, " 1.00 ms"},
        {1250000000, " 1.25 s"}, {1200000000000, " 20.0 min"}, {604800000000000, " 168 h"},
    };
    prof_writer *writer = open_part();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        put_region(writer, scratch_text("%zu", i), 0, 0, cases[i].ns);
    close_part(writer);
    const char *text = TEXT_OF("report");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(text, cases[i].text);
}

Test(formats, text_fits_the_terminal)
{
    prof_writer *writer = open_part();
    put_region(writer, long_name(), 0, 0, 1000);
    for (unsigned i = 0; i < 60; i++)
        put_region(writer, scratch_text("region %u", i), 0, 0, i);
    close_part(writer);
    static const unsigned short widths[] = {40, 80, 200};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const char *table =
            table_of(output_on_terminal(STRINGS("report", the_store()), widths[i], 24));
        ASSERT_EQ(longest_line(table), widths[i]);
        ASSERT_CONTAINS(table, "\n<nnn");
        ASSERT_CONTAINS(table, "n...n");
        ASSERT_CONTAINS(table, "n> ");
        ASSERT_CONTAINS(table, "(11 more rows");
    }
}

Test(formats, text_aligns_wide_characters)
{
    make_store_of_names(STRINGS("\u6c42\u89e3\u5668\u6c42", "12345678"));
    const char *text = TEXT_OF("report");
    ASSERT_CONTAINS(text, "\n\u6c42\u89e3\u5668\u6c42      1  ");
    ASSERT_CONTAINS(text, "\n12345678      1  ");
}

Test(formats, text_cannot_steer_the_terminal)
{
    /* NOLINTNEXTLINE(misc-misleading-bidirectional): such a name is what is tested */
    make_store_of_names(STRINGS("\033[2J", "a\nb\r", "\xc2\x9b", "\xe2\x80\xae", "\xff", ""));
    const char *text = TEXT_OF("report");
    for (const char *const *line = STRINGS("\n\\x1b[2J ", "\na\\x0ab\\x0d ", "\n\\xc2\\x9b ",
                                           "\n\\xe2\\x80\\xae ", "\n\\xff ", "\n\"\" ");
         *line; line++)
        ASSERT_CONTAINS(text, *line);
    for (const char *at = text; *at; at++)
        cr_assert(*at == '\n' || (*at >= ' ' && *at <= '~'), "byte %d in %s", *at, text);
}

Test(formats, json_keeps_valid_names_as_they_are)
{
    const char *const *names =
        STRINGS("", "\"quoted\\\"", "\001\t\033\177", "gr\u00fc\U0001f600", "C:\\x64", long_name());
    make_store_of_names(names);
    const char *json = JSON_OF("report");
    for (size_t i = 0; names[i]; i++)
        ASSERT_TEXT(jq(json, scratch_text(".regions[%zu].name", i)), names[i]);
}

Test(formats, json_keeps_invalid_names_distinct)
{
    make_store_of_names(STRINGS("\xff", "\xfe", "\\xff", "\\x5cxff", "\xc0\x80", "\xed\xa0\x80",
                                "\xf4\x90\x80\x80", "cut\xe2\x82"));
    ASSERT_TEXT(jq(JSON_OF("report"), "[.regions[].name] | join(\" \")"),
                "\\xff \\xfe \\x5cxff \\x5cx5cxff \\xc0\\x80 \\xed\\xa0\\x80 "
                "\\xf4\\x90\\x80\\x80 cut\\xe2\\x82");
}

Test(formats, csv_is_one_rectangle)
{
    prof_writer *writer = open_part();
    put_region(writer, "solve", 0, 0, 10);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "drift", .value = -0.1);
    close_part(writer);
    const char *csv = TEXT_OF("report", "--format", "csv");
    ASSERT_TEXT(
        scratch_text("%.*s", (int)strcspn(csv, "\n"), csv),
        "section,name,calls,total_ns,self_ns,gpu_total_ns,gpu_self_ns,mean_ns,min_ns,"
        "p50_ns,p90_ns,p99_ns,max_ns,open,category,region,kernel,total,min,mean,max,"
        "unit,offset,samples,share,stalled_samples,stall_reason,instruction_type,file,"
        "line,self_samples,self_share,total_samples,total_share,inlined,inlined_samples,"
        "module,agent,last,cumulative,increase,rate,agent_name,bytes,state,reason,"
        "remedy,parts,imbalance,excess_ns,slowest_rank,ranks,self_min_ns,self_mean_ns,"
        "self_max_ns,self_imbalance,self_slowest_rank,rank,elapsed_ns,outside_mpi_ns,"
        "mpi_ns,wait_ns,late_sender_wait_ns,collective_wait_ns,caused_wait_ns,sent_messages,"
        "sent_bytes,received_messages,received_bytes,collectives,hostname,records,dropped,"
        "from_rank,to_rank,messages,ranks_per_bin,dispatches,shader_engines,traces,waves,"
        "instruction,hits,latency_cycles,stall_cycles,idle_cycles");
    ASSERT_EQ(count_of_text(csv, "\n"), 3);
    ASSERT_TEXT(csv_row(csv, "regions"),
                "name=solve calls=1 total_ns=10 self_ns=10 mean_ns=10 "
                "min_ns=10 p50_ns=10 p90_ns=10 p99_ns=10 max_ns=10 open=0");
    ASSERT_TEXT(csv_row(csv, "counters"),
                "name=drift min=-0.1 mean=-0.1 max=-0.1 samples=1 last=-0.1 cumulative=false");
}

Test(formats, csv_holds_no_formula)
{
    make_store_of_names(STRINGS("=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "'=1+1", "a;=1",
                                "say \"a,b\"\n", "\033[2J\xff"));
    const char *csv = TEXT_OF("report", "--format", "csv");
    for (const char *const *cell =
             STRINGS("'=1+1", "'+1", "'-1", "'@SUM(A1)", "\"' =1\"", "\"'\t=1\"", "''=1+1",
                     "\"a;=1\"", "\"say \"\"a,b\"\"\n\"", "\\x1b[2J\\xff");
         *cell; cell++)
        ASSERT_CONTAINS(csv, scratch_text("\nregions,%s,1,", *cell));
}
