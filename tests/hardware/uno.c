/* An Arduino Uno in simavr, for ctypes: its serial line, its pins, and sonars on them. */
#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_time.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  struct uno *board;
  int trigger, echo, microseconds;
} sonar;

typedef struct uno {
  avr_t *avr;
  uint8_t to_board[65536], to_host[65536], mask[3], levels[3];
  uint16_t sent, taken;
  int received, full;
  sonar sonars[20];  /* By trigger pin. */
} uno;

static char port_of(int pin) { return pin < 8 ? 'D' : pin < 14 ? 'B' : 'C'; }
static int bit_of(int pin) { return pin < 8 ? pin : pin < 14 ? pin - 8 : pin - 14; }
static avr_irq_t *pin_irq(uno *u, int pin) {
  return avr_io_getirq(u->avr, AVR_IOCTL_IOPORT_GETIRQ(port_of(pin)), bit_of(pin));
}
static avr_irq_t *uart(uno *u, int which) {
  return avr_io_getirq(u->avr, AVR_IOCTL_UART_GETIRQ('0'), which);
}

static void on_byte(avr_irq_t *irq, uint32_t value, void *data) {
  uno *u = data;
  if (u->received < sizeof u->to_host) u->to_host[u->received++] = value;
}
static void on_ready(avr_irq_t *irq, uint32_t value, void *u) { ((uno *)u)->full = 0; }
static void on_full(avr_irq_t *irq, uint32_t value, void *u) { ((uno *)u)->full = value; }
static void quiet(avr_t *avr, const int level, const char *format, va_list values) {}

uno *uno_open(const char *path) {
  elf_firmware_t firmware = {0};
  uint32_t no_flags = 0;
  uno *u = calloc(1, sizeof *u);
  avr_global_logger_set(quiet);
  if (elf_read_firmware(path, &firmware)) return NULL;
  u->avr = avr_make_mcu_by_name("atmega328p");
  avr_init(u->avr);
  avr_load_firmware(u->avr, &firmware);
  u->avr->frequency = 16000000;
  u->avr->vcc = u->avr->avcc = u->avr->aref = 5000;
  u->full = 1;
  avr_ioctl(u->avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_register_notify(uart(u, UART_IRQ_OUTPUT), on_byte, u);
  avr_irq_register_notify(uart(u, UART_IRQ_OUT_XON), on_ready, u);
  avr_irq_register_notify(uart(u, UART_IRQ_OUT_XOFF), on_full, u);
  return u;
}

void uno_reset(uno *u) { avr_reset(u->avr); }
/* As when noise leaves a part holding the bus: nothing that is sent comes to an end. */
void uno_jam_i2c(uno *u) { u->avr->io[AVR_DATA_TO_IO(0xBC)].w.c = NULL; }
int uno_register(uno *u, int address) { return u->avr->data[address]; }

void uno_run(uno *u, int microseconds) {
  avr_cycle_count_t end = u->avr->cycle + 16ull * microseconds;
  while (u->avr->cycle < end) {
    while (!u->full && u->taken != u->sent) avr_raise_irq(uart(u, UART_IRQ_INPUT), u->to_board[u->taken++]);
    if (avr_run(u->avr) > cpu_Sleeping) abort();
  }
}

void uno_write(uno *u, const uint8_t *bytes, int count) {
  while (count--) u->to_board[u->sent++] = *bytes++;
}

int uno_read(uno *u, uint8_t *bytes) {
  int count = u->received;
  memcpy(bytes, u->to_host, count);
  u->received = 0;
  return count;
}

void uno_set_millivolts(uno *u, int channel, int millivolts) {
  avr_raise_irq(avr_io_getirq(u->avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0 + channel), millivolts);
}

/* Declared external, or the pull-up wins whenever the sketch writes to the same port. */
void uno_set_pin(uno *u, int pin, int level) {
  int port = port_of(pin) - 'B', bit = 1 << bit_of(pin);
  u->mask[port] |= bit;
  u->levels[port] = level ? u->levels[port] | bit : u->levels[port] & ~bit;
  avr_ioport_external_t outside = {.name = port_of(pin), .mask = u->mask[port], .value = u->levels[port]};
  avr_ioctl(u->avr, AVR_IOCTL_IOPORT_SET_EXTERNAL(port_of(pin)), &outside);
  avr_raise_irq(pin_irq(u, pin), level);
}

static avr_cycle_count_t echo_ends(avr_t *avr, avr_cycle_count_t now, void *data) {
  sonar *s = data;
  uno_set_pin(s->board, s->echo, 0);
  return 0;
}
static avr_cycle_count_t echo_starts(avr_t *avr, avr_cycle_count_t now, void *data) {
  sonar *s = data;
  uno_set_pin(s->board, s->echo, 1);
  avr_cycle_timer_register_usec(avr, s->microseconds, echo_ends, s);
  return 0;
}
static void on_trigger(avr_irq_t *irq, uint32_t level, void *data) {
  sonar *s = data;
  avr_ioport_state_t port;  /* On a sonar with one pin, its own echo is no trigger. */
  avr_ioctl(s->board->avr, AVR_IOCTL_IOPORT_GETSTATE(port_of(s->trigger)), &port);
  if (level && port.ddr >> bit_of(s->trigger) & 1) avr_cycle_timer_register_usec(s->board->avr, 460, echo_starts, s);
}

void uno_set_sonar(uno *u, int trigger, int echo, int microseconds) {
  u->sonars[trigger] = (sonar){u, trigger, echo, microseconds};
  avr_irq_register_notify(pin_irq(u, trigger), on_trigger, &u->sonars[trigger]);
}
