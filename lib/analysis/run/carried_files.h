/* The files that name a run's frames: its saved names, and the store's copies of deleted modules.
 */
#ifndef PROF_ANALYSIS_RUN_CARRIED_FILES_H
#define PROF_ANALYSIS_RUN_CARRIED_FILES_H

/** Copies them from the run that has the part `part_path` to the run `run` of `store`. Files that
 *  cannot be read are left behind. 0, or a negative errno value if one cannot be written. */
int prof_carried_files_copy(const char *part_path, const char *store, const char *run);

#endif
