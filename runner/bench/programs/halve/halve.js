let low = 1, high = 0, middle = 0;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    if (high === 0) high = Number(line);
    else if (line === "1") high = middle;
    else low = middle + 1;
    middle = (low + high) >> 1;
    console.log(low < high ? `? ${middle}` : `! ${low}`);
    if (low === high) process.exit();
});
