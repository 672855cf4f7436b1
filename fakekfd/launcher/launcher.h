/* SPDX-License-Identifier: MIT */
#pragma once

#include "fakekfd/driver/driver.h"

/* Fails, saying why, if @command is a program that a preloaded library cannot reach. */
int check_reachable(const char *command, struct kfdprof_error *error);

/* Runs a command, passing signals on to it. Returns its status as waitpid() gives it. */
int supervise(char *const *command);

/* Ends this process in the way that @status describes. */
__attribute__((noreturn)) void exit_like(int status);

void list_builtins(void);
