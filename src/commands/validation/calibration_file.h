/* The cluster file that a calibration starts from and is saved to. */
#ifndef RIDGE_COMMANDS_VALIDATION_CALIBRATION_FILE_H
#define RIDGE_COMMANDS_VALIDATION_CALIBRATION_FILE_H

#include "commands/command.h"
#include "fit/calibration.h"

/*
 * Makes `run` describe the cluster, uncalibrated, so that an earlier calibration is not built upon:
 * --cluster, or else the file at `save_path` if there is one.
 */
bool calibration_use_cluster(struct run *run, const char *save_path);

/*
 * Writes the fitted constants to `path`, in place of any that these runs depend on. The rest comes
 * from that file if it exists, else from --cluster, else from the hardware that all the runs share.
 */
bool calibration_save(struct run *run, const struct calibration *calibration,
                      const char *accelerator, const char *path);

#endif
