var low, high, middle, reply: longint;
begin
  low := 1;
  readln(high);
  while low < high do begin
    middle := (low + high) div 2;
    writeln('? ', middle);
    flush(output);
    readln(reply);
    if reply = 1 then high := middle else low := middle + 1;
  end;
  writeln('! ', low);
end.
