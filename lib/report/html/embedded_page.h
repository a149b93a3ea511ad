/* The files of page/ as one document, split where the data goes. Both halves end with a NUL. */
#ifndef PROF_REPORT_HTML_EMBEDDED_PAGE_H
#define PROF_REPORT_HTML_EMBEDDED_PAGE_H

extern const unsigned char prof_page_before_data[];
extern const unsigned char prof_page_after_data[];

#endif
