/* SPDX-License-Identifier: MIT */
/* rocprofv3's file of counter values: a row for each dispatch and counter. */
#pragma once

#define COUNTER_CSV_NAME "counter_collection.csv"

#define COUNTER_CSV_HEADER                                                                       \
	"Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Id," \
	"Kernel_Name,Workgroup_Size,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,"    \
	"SGPR_Count,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp"

enum counter_csv_column {
	COUNTER_CSV_KERNEL = 8,
	COUNTER_CSV_COUNTER = 15,
	COUNTER_CSV_VALUE,
	COUNTER_CSV_START,
	COUNTER_CSV_END,
	COUNTER_CSV_COLUMNS,
};
