/* SPDX-License-Identifier: MIT */
/* The type-3 PM4 packets that profiling uses, and the register that steers all others. */
#pragma once

#include <stdint.h>

enum kp_pm4_opcode {
	KP_PM4_PRED_EXEC = 0x23,
	KP_PM4_WAIT_REG_MEM = 0x3c,
	KP_PM4_INDIRECT_BUFFER = 0x3f,
	KP_PM4_COPY_DATA = 0x40,
	KP_PM4_EVENT_WRITE = 0x46,
	KP_PM4_ACQUIRE_MEM = 0x58,
	KP_PM4_SET_SH_REG = 0x76,
	KP_PM4_SET_UCONFIG_REG = 0x79,
};

/* @dwords includes the header. */
#define KP_PM4_HEADER(opcode, dwords) (3u << 30 | ((dwords) - 2u) << 16 | (opcode) << 8)

/* Registers are absolute dword addresses. */
#define KP_SH_BASE 0x2c00u
#define KP_UCONFIG_BASE 0xc000u

#define KP_PM4_MAX_PREDICATED 0x3fffu /* dwords that one PRED_EXEC can govern */
#define KP_PM4_MAX_STREAM 0xfffffu    /* dwords in one indirect buffer */

#define KP_EVENT_CS_PARTIAL_FLUSH 0x407u
#define KP_COPY_64_BITS (1u << 16)
#define KP_COPY_CONFIRM (1u << 20)

enum kp_wait_function {
	KP_WAIT_EQUAL = 3,
	KP_WAIT_NOT_EQUAL = 4,
};

#define KP_GRBM_GFX_INDEX 0xc200u
#define KP_GRBM_ALL_SAS (1u << 29)
#define KP_GRBM_ALL_INSTANCES (1u << 30)
#define KP_GRBM_ALL_SES (1u << 31)
#define KP_GRBM_BROADCAST (KP_GRBM_ALL_SES | KP_GRBM_ALL_SAS | KP_GRBM_ALL_INSTANCES)

#define KP_ALL (-1)

/* A value for GRBM_GFX_INDEX. Each coordinate may be KP_ALL. */
static inline uint32_t kp_grbm_index(int se, int sa, int instance)
{
	return (se < 0 ? KP_GRBM_ALL_SES : (uint32_t)se << 16) |
	       (sa < 0 ? KP_GRBM_ALL_SAS : (uint32_t)sa << 8) |
	       (instance < 0 ? KP_GRBM_ALL_INSTANCES : (uint32_t)instance);
}
