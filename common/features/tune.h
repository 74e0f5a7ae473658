/* Constants that are still being measured. */
#pragma once

#ifndef TUNE
#define TUNE(name, value) ((float)(value))
#endif
