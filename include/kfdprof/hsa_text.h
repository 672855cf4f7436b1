/* SPDX-License-Identifier: MIT */
/* AQL packets and HSA's enums in words. None of this needs a ROCr. */
#ifndef KFDPROF_HSA_TEXT_H
#define KFDPROF_HSA_TEXT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Enough for any packet. */
#define KFDPROF_HSA_PACKET_TEXT_SIZE 384

/**
 * kfdprof_hsa_packet_text() - describe any 64-byte packet in one line; returns @text
 *
 * For example "barrier_and barrier acquire=none release=system depends=0x7f00,0x7f40 signal=0".
 * A packet of unknown type or format is shown as its dwords.
 */
const char *kfdprof_hsa_packet_text(const void *packet, char text[KFDPROF_HSA_PACKET_TEXT_SIZE]);

/* Each of these gives NULL for a value that it does not know. */

/** kfdprof_hsa_status_name() - an hsa_status_t, such as "HSA_STATUS_ERROR_INVALID_QUEUE" */
const char *kfdprof_hsa_status_name(uint32_t status);

/** kfdprof_hsa_packet_type_name() - an hsa_packet_type_t, such as "kernel_dispatch" */
const char *kfdprof_hsa_packet_type_name(uint32_t type);

/** kfdprof_hsa_fence_scope_name() - an hsa_fence_scope_t: "none", "agent" or "system" */
const char *kfdprof_hsa_fence_scope_name(uint32_t scope);

/** kfdprof_hsa_condition_name() - an hsa_signal_condition_t: "eq", "ne", "lt" or "gte" */
const char *kfdprof_hsa_condition_name(uint32_t condition);

/** kfdprof_hsa_dispatch_flag_name() - one enum kfdprof_hsa_dispatch_flag, such as "overlapped" */
const char *kfdprof_hsa_dispatch_flag_name(uint32_t flag);

#ifdef __cplusplus
}
#endif
#endif
