// Replaces each still chart with one that zooms. Charts of one group share their time axis.
(function() {
"use strict";
const short = (number) => String(Number(number.toPrecision(number < 1000 ? 3 : 15)));

function bytes(count) {
    const units = [ "B", "KB", "MB", "GB", "TB" ];
    let unit = 0;
    for (; Math.abs(count) >= 1000 && unit < units.length - 1; unit++) count /= 1024;
    return `${short(count)} ${units[unit]}`;
}

function seconds(time) {
    if (time < 1000) return `${Number(time.toFixed(3))} s`;
    const pad = (part) => String(Math.floor(part)).padStart(2, "0");
    return `${Math.floor(time / 3600)}:${pad((time % 3600) / 60)}:${pad(time % 60)}`;
}

const formats = {
    bytes,
    seconds,
    rate : (rate) => `${bytes(rate)}/s`,
    ms : (ms) => (ms < 1000 ? `${short(ms)} ms` : `${short(ms / 1000)} s`),
    percent : (percent) => `${short(percent)}%`,
    number : short,
};

const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const palette = () => ({
    colors : [ 0, 1, 2, 3, 4, 5 ].map((index) => colourOf(`s${index}`)),
    gridLineColor : colourOf("rule"),
    axisLineColor : colourOf("rule"),
});

// dygraphs wants one row for each x. There null is "no point", and NaN breaks a line.
function rowsOf(series, place) {
    const rows = new Map();
    series.forEach(({pairs}, index) => {
        for (let i = 0; i < pairs.length; i += 2) {
            const [x, y] = [ pairs[i], pairs[i + 1] ];
            if (!rows.has(x)) rows.set(x, [ place(x), ...series.map(() => null) ]);
            const row = rows.get(x);
            row[index + 1] = y === null ? row[index + 1] ?? NaN : Math.max(y, row[index + 1] || -Infinity);
        }
    });
    return [...rows.values() ].sort((a, b) => a[0] - b[0]);
}

function plotBars({drawingContext, points, color, dygraph, plotArea}) {
    const width = Math.max(1.5, Math.min(24, plotArea.w / points.length / 3));
    drawingContext.fillStyle = color;
    for (const {canvasx, canvasy} of points.filter((point) => Number.isFinite(point.yval))) {
        drawingContext.fillRect(canvasx - width / 2, canvasy, width, dygraph.toDomYCoord(0) - canvasy);
    }
}

function styleOf({line, bars, pairs}) {
    if (bars) return {plotter : plotBars};
    return line ? {strokeWidth : 1.6} : {strokeWidth : 0, drawPoints : true, pointSize : pairs.length > 2000 ? 1.2 : pairs.length > 60 ? 2 : 3};
}

function shadeMarks(marks, place) {
    return (canvas, area, graph) => {
        for (const [from, to, tone] of marks) {
            const left = graph.toDomXCoord(place(from));
            const width = Math.max(2, graph.toDomXCoord(place(to)) - left);
            canvas.fillStyle = colourOf(tone) || colourOf("muted");
            canvas.globalAlpha = width > 20 ? 0.07 : 0.3;
            canvas.fillRect(left, area.y, width, area.h);
            canvas.globalAlpha = 0.8;
            canvas.fillRect(left, area.y, width, 2);
        }
        canvas.globalAlpha = 1;
    };
}

const charts = [];

function zoomGroup(group, source, dateWindow) {
    for (const chart of charts) {
        if (group && chart.group === group && chart.graph !== source) chart.graph.updateOptions({dateWindow});
    }
}

function axesOf(data) {
    const overDates = {ticker : Dygraph.dateTicker, axisLabelFormatter : Dygraph.dateAxisLabelFormatter};
    return {
        x : {
            pixelsPerLabel : 90,
            axisLabelWidth : 90,
            ...(data.epoch === null ? {axisLabelFormatter : formats[data.x]} : overDates)
        },
        y : {
            axisLabelWidth : 72,
            labelsKMG2 : data.y === "bytes" || data.y === "rate",
            axisLabelFormatter : formats[data.y]
        },
    };
}

function enliven(figure) {
    const data = JSON.parse(figure.querySelector("script").textContent);
    const place = (x) => (data.epoch === null ? x : data.epoch + 1000 * x);
    const nameX = (x) => (data.epoch === null ? formats[data.x](x) : new Date(x).toISOString());
    const margin = (data.window[1] - data.window[0]) / 200; // so that a point at either end shows whole
    const whole = [ data.window[0] - margin, data.window[1] + margin ].map(place);
    if (whole[0] === whole[1]) return;
    const readouts = figure.querySelectorAll("output");
    const clearReadouts = () => readouts.forEach((readout) => (readout.textContent = ""));
    const holder = figure.appendChild(Object.assign(document.createElement("div"), {className : "live"}));
    holder.title = "Drag to zoom, double-click to zoom out";
    const graph = new Dygraph(holder, rowsOf(data.series, place), {
        ...palette(),
        labels : [ "x", ...data.series.map((_, index) => `s${index}`) ],
        series : Object.fromEntries(data.series.map((series, index) => [`s${index}`, styleOf(series)])),
        axes : axesOf(data),
        dateWindow : whole,
        yRangePad : 5,
        includeZero : true,
        labelsUTC : true,
        legend : "never",
        connectSeparatedPoints : true,
        underlayCallback : shadeMarks(data.marks, place),
        zoomCallback : () => {
            const isReset = !graph.getOption("dateWindow") || !graph.isZoomed("x");
            zoomGroup(data.group, isReset ? null : graph, isReset ? whole : graph.xAxisRange());
        },
        highlightCallback : (event, x, points) => {
            clearReadouts();
            for (const {name, yval} of points.filter((point) => Number.isFinite(point.yval))) {
                readouts[Number(name.slice(1))].textContent = formats[data.y](yval);
            }
            readouts[readouts.length - 1].textContent = nameX(x);
        },
        unhighlightCallback : clearReadouts,
    });
    figure.classList.add("zoomable");
    figure.graph = graph;
    charts.push({group : data.group, graph});
}

document.querySelectorAll("figure.chart").forEach(enliven);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    for (const {graph} of charts) graph.updateOptions(palette());
});
})();
