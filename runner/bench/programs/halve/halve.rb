$stdout.sync = true
low, high = 1, gets.to_i
while low < high
  middle = (low + high) / 2
  puts "? #{middle}"
  gets.to_i == 1 ? high = middle : low = middle + 1
end
puts "! #{low}"
