# Works in the interpreter, in GMP, in a fiber and in a thread.
def work
  words = (1..5000).map { |i| (i * 7919 % 100_003).to_s }
  words.sort.join(' ').scan(/\d+/).size + (3**20_000 * 7**9000).to_s.size
end

fiber = Fiber.new { loop { Fiber.yield work } }
while Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) < 1
  work
  fiber.resume
  Thread.new { work }.join
end
