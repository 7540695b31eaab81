import System.IO

search :: Int -> Int -> IO ()
search low high
  | low == high = putStrLn ("! " ++ show low)
  | otherwise = do
      let middle = (low + high) `div` 2
      putStrLn ("? " ++ show middle)
      reply <- getLine
      if reply == "1" then search low middle else search (middle + 1) high

main :: IO ()
main = hSetBuffering stdout LineBuffering >> readLn >>= search 1
