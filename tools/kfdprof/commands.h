/* SPDX-License-Identifier: MIT */
/* The subcommands. Each parses its own arguments, with argv[0] naming it, and returns the status.
 */
#pragma once

int command_list(int argc, char **argv);
int command_counters(int argc, char **argv);
int command_monitor(int argc, char **argv);
int command_sample(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_decode(int argc, char **argv);
