# Each test runs the real command, on stores that it makes with the writer or with a session.
prof_add_test_suite(cli)
