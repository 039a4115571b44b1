// Each replay stands at its last frame without this script. It adds the button and the slider.
for (const replay of document.querySelectorAll(".replay")) {
  /** @type {[string[], string][]} */
  const frames = JSON.parse(replay.getAttribute("data-frames") ?? "[]");
  const button = replay.querySelector("button");
  const slider = replay.querySelector("input");
  const words = replay.querySelector("output");
  if (!button || !slider || !words || frames.length < 2) continue;

  const last = frames.length - 1;
  let timer = 0;

  /** @param {number} index */
  const show = (index) => {
    const [places, sentence] = frames[index];
    replay.querySelectorAll(".racer").forEach((racer, lane) => {
      racer.setAttribute("x", `${places[lane]}%`);
    });
    words.textContent = sentence;
    slider.valueAsNumber = index;
  };
  const pause = () => {
    clearInterval(timer);
    timer = 0;
    button.textContent = "Play";
  };
  const advance = () => {
    show(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === last) pause();
  };
  const play = () => {
    if (slider.valueAsNumber === last) show(0);
    timer = setInterval(advance, Math.min(250, 8000 / last));
    button.textContent = "Pause";
  };

  button.addEventListener("click", () => (timer ? pause() : play()));
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  slider.max = String(last);
  show(last);
  replay.querySelector(".controls")?.removeAttribute("hidden");
}
