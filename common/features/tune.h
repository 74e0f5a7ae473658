/* Constants that are still being measured. */
#pragma once

#define TUNE(name, value) ((float)(value))
