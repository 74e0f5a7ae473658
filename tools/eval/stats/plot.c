#include "eval/stats/plot.h"

#include <math.h>

enum {
    WIDTH = 720,
    LEFT = 70,
    RIGHT = 695,
    TOP = 40,
    BOTTOM = 350,
    LEGEND_TOP = 415,
    LEGEND_ROW = 20,
    LEGEND_COLUMNS = 2,
    MAX_DOTTED_POINTS = 16,
    MAX_BINS = 4096,
};

/* Okabe and Ito's palette, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000", "#999999"};

typedef enum {
    X,
    Y
} direction;

typedef struct {
    double at[2];
} point;

typedef enum {
    LINE,
    AREA,
    MARK
} series_kind;

typedef struct {
    series_kind kind;
    char *name;
    GArray *points;
} series;

struct btp_plot {
    char *title;
    char *labels[2];
    bool log[2];
    GArray *series;
};

/* An axis fitted to the data. A logarithmic one counts in decades. */
typedef struct {
    bool log;
    bool has_zero;
    double low;
    double high;
    double step;
    double first_pixel;
    double last_pixel;
} scale;

/* XML forbids control characters, even escaped. */
static char *to_xml(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return g_markup_escape_text(valid, -1);
}

static void clear_series(void *element)
{
    series *line = element;
    g_free(line->name);
    g_array_unref(line->points);
}

btp_plot *btp_plot_new(const char *title, btp_axis x, btp_axis y)
{
    btp_plot *plot = g_new(btp_plot, 1);
    *plot = (btp_plot){
        .title = to_xml(title),
        .labels = {to_xml(x.label), to_xml(y.label)},
        .log = {x.log, y.log},
        .series = g_array_new(false, false, sizeof(series)),
    };
    g_array_set_clear_func(plot->series, clear_series);
    return plot;
}

void btp_plot_free(btp_plot *plot)
{
    if (!plot)
        return;
    g_free(plot->title);
    g_free(plot->labels[X]);
    g_free(plot->labels[Y]);
    g_array_unref(plot->series);
    g_free(plot);
}

static GArray *add_series(btp_plot *plot, series_kind kind, const char *name)
{
    series line = {kind, to_xml(name), g_array_new(false, false, sizeof(point))};
    g_array_append_val(plot->series, line);
    return line.points;
}

static void add_point(GArray *points, double x, double y)
{
    point added = {{x, y}};
    if (isfinite(x) && isfinite(y))
        g_array_append_val(points, added);
}

void btp_plot_line(btp_plot *plot, const char *name, const double *x, const double *y, int count)
{
    GArray *points = add_series(plot, LINE, name);
    for (int i = 0; i < count; i++)
        add_point(points, x[i], y[i]);
}

void btp_plot_det(btp_plot *plot, const char *name, const btp_scores *scores)
{
    g_autoptr(GArray) curve = btp_scores_det(scores);
    const btp_det_point *det = &g_array_index(curve, btp_det_point, 0);
    GArray *points = add_series(plot, LINE, name);

    for (guint i = 0; i < curve->len; i++) {
        bool corner = i == 0 || i + 1 == curve->len ||
                      (det[i - 1].far != det[i + 1].far && det[i - 1].frr != det[i + 1].frr);
        if (corner)
            add_point(points, 100 * det[i].far, 100 * det[i].frr);
    }
}

void btp_plot_histogram(btp_plot *plot, const char *name, const GArray *values, double bin_width)
{
    GArray *points = add_series(plot, AREA, name);
    double first = INFINITY;
    for (guint i = 0; i < values->len; i++)
        if (isfinite(g_array_index(values, double, i)))
            first = fmin(first, floor(g_array_index(values, double, i) / bin_width));

    g_autofree double *percent = g_new0(double, MAX_BINS);
    int used = 0;
    for (guint i = 0; i < values->len; i++) {
        double value = g_array_index(values, double, i);
        if (!isfinite(value))
            continue;
        int bin = (int)fmin(floor(value / bin_width) - first, MAX_BINS - 1);
        percent[bin] += 100.0 / values->len;
        used = MAX(used, bin + 1);
    }
    for (int bin = 0; bin <= used; bin++) {
        add_point(points, (first + bin) * bin_width, bin > 0 ? percent[bin - 1] : 0);
        add_point(points, (first + bin) * bin_width, bin < used ? percent[bin] : 0);
    }
}

void btp_plot_mark(btp_plot *plot, const char *name, double x)
{
    add_point(add_series(plot, MARK, name), x, 0);
}

/* 1, 2 or 5 times a power of ten, giving four to ten ticks. */
static double round_step(double span)
{
    double power = pow(10, floor(log10(span / 2)));
    double units = span / power;
    return power * (units <= 4 ? 0.5 : units <= 10 ? 1 : 2);
}

static scale fit_axis(const btp_plot *plot, direction along)
{
    scale axis = {.log = plot->log[along], .low = INFINITY, .high = -INFINITY};

    for (guint s = 0; s < plot->series->len; s++) {
        const series *line = &g_array_index(plot->series, series, s);
        for (guint i = 0; i < line->points->len && !(line->kind == MARK && along == Y); i++) {
            double value = g_array_index(line->points, point, i).at[along];
            if (axis.log && value <= 0) {
                axis.has_zero = true;
                continue;
            }
            axis.low = fmin(axis.low, axis.log ? log10(value) : value);
            axis.high = fmax(axis.high, axis.log ? log10(value) : value);
        }
    }
    if (axis.low > axis.high)
        axis.low = axis.high = 0;
    /* Keeps the smallest value off the edge, which stands for zero. */
    if (axis.has_zero)
        axis.low -= 0.1;
    if (axis.low == axis.high)
        axis.high += 1;
    axis.step = round_step(axis.high - axis.low);
    if (axis.log)
        axis.step = axis.step < 1 ? 1 : axis.step;
    axis.low = floor(axis.low / axis.step + 1e-9) * axis.step;
    axis.high = ceil(axis.high / axis.step - 1e-9) * axis.step;
    axis.first_pixel = along == X ? LEFT : BOTTOM;
    axis.last_pixel = along == X ? RIGHT : TOP;
    return axis;
}

/* Whole pixels, which print the same in every locale. */
static long to_pixel(const scale *axis, double value)
{
    if (axis->log)
        value = value > 0 ? log10(value) : axis->low;
    double fraction = (value - axis->low) / (axis->high - axis->low);
    return lround(axis->first_pixel + fraction * (axis->last_pixel - axis->first_pixel));
}

static void draw_text(GString *svg, long x, long y, const char *anchor, const char *xml)
{
    g_string_append_printf(svg, "<text x='%ld' y='%ld' text-anchor='%s'>%s</text>\n", x, y, anchor,
                           xml);
}

static void draw_ticks(GString *svg, const scale *axis, direction along)
{
    for (long i = lround(axis->low / axis->step); i <= lround(axis->high / axis->step); i++) {
        double value = axis->log ? pow(10, (double)i * axis->step) : (double)i * axis->step;
        long pixel = to_pixel(axis, value);
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        bool edge = axis->has_zero && i == lround(axis->low / axis->step);
        g_ascii_formatd(number, sizeof number, "%g", edge ? 0 : value);
        if (along == X) {
            g_string_append_printf(svg, "<path d='M%ld %dV%d' stroke='#ddd'/>", pixel, TOP, BOTTOM);
            draw_text(svg, pixel, BOTTOM + 18, "middle", number);
        } else {
            g_string_append_printf(svg, "<path d='M%d %ldH%d' stroke='#ddd'/>", LEFT, pixel, RIGHT);
            draw_text(svg, LEFT - 6, pixel + 4, "end", number);
        }
    }
}

static void draw_series(GString *svg, const series *line, guint index, const scale axes[2])
{
    const char *colour = line->kind == MARK ? "#444" : colours[index % G_N_ELEMENTS(colours)];
    g_autoptr(GString) path = g_string_new(NULL);

    g_string_append_printf(svg, "<g stroke='%s' stroke-width='2' fill='%s' fill-opacity='%s'%s>",
                           colour, colour, line->kind == AREA ? "0.2" : "0",
                           line->kind == MARK ? " stroke-dasharray='5 4'" : "");
    for (guint i = 0; i < line->points->len; i++) {
        point at = g_array_index(line->points, point, i);
        long x = to_pixel(&axes[X], at.at[X]);
        long y = to_pixel(&axes[Y], at.at[Y]);
        if (line->kind == MARK)
            g_string_append_printf(path, "%ld,%d %ld,%d", x, TOP, x, BOTTOM);
        else
            g_string_append_printf(path, "%ld,%ld ", x, y);
        if (line->kind == LINE && line->points->len <= MAX_DOTTED_POINTS)
            g_string_append_printf(svg, "<circle cx='%ld' cy='%ld' r='3'/>", x, y);
    }
    long key_x = LEFT + (long)(index % LEGEND_COLUMNS) * (RIGHT - LEFT) / LEGEND_COLUMNS;
    long key_y = LEGEND_TOP + (long)(index / LEGEND_COLUMNS) * LEGEND_ROW;
    g_string_append_printf(svg, "<polyline points='%s'/><path d='M%ld %ldh24'/></g>\n", path->str,
                           key_x, key_y - 4);
    draw_text(svg, key_x + 30, key_y, "start", line->name);
}

char *btp_plot_svg(const btp_plot *plot)
{
    const scale axes[] = {fit_axis(plot, X), fit_axis(plot, Y)};
    guint legend_rows = (plot->series->len + LEGEND_COLUMNS - 1) / LEGEND_COLUMNS;
    guint height = LEGEND_TOP + legend_rows * LEGEND_ROW;
    GString *svg = g_string_new(NULL);

    g_string_append_printf(svg,
                           "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%u' "
                           "viewBox='0 0 %d %u' font-family='sans-serif' font-size='13'>\n"
                           "<title>%s</title>\n<rect width='100%%' height='100%%' fill='#fff'/>\n"
                           "<text x='%d' y='24' text-anchor='middle' font-size='16'>%s</text>\n",
                           WIDTH, height, WIDTH, height, plot->title, WIDTH / 2, plot->title);
    draw_ticks(svg, &axes[X], X);
    draw_ticks(svg, &axes[Y], Y);
    draw_text(svg, (LEFT + RIGHT) / 2, BOTTOM + 40, "middle", plot->labels[X]);
    g_string_append(svg, "<g transform='rotate(-90)'>");
    draw_text(svg, -(TOP + BOTTOM) / 2, 18, "middle", plot->labels[Y]);
    g_string_append_printf(svg, "</g><path d='M%d %dV%dH%d' fill='none' stroke='#444'/>\n", LEFT,
                           TOP, BOTTOM, RIGHT);
    for (guint s = 0; s < plot->series->len; s++)
        draw_series(svg, &g_array_index(plot->series, series, s), s, axes);
    g_string_append(svg, "</svg>\n");
    return g_string_free(svg, false);
}

bool btp_plot_save(const btp_plot *plot, const char *path, GError **error)
{
    g_autofree char *svg = btp_plot_svg(plot);
    return g_file_set_contents(path, svg, -1, error);
}
