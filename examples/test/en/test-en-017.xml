<author lang="en"><documents>
<document><![CDATA[craic a work #beta new at morning with friend old !!!]]></document>
<document><![CDATA[🎈 good craic so at new again with friend morning https://example.org/p]]></document>
<document><![CDATA[good with #beta brekkie rain friend :)]]></document>
<document><![CDATA[🌵 today morning yoke again good :)]]></document>
<document><![CDATA[my zag new the old hurling work a with !!!]]></document>
<document><![CDATA[friend night night work 🎈 hurling my !!!]]></document>
<document><![CDATA[zag home good new morning yoke new with home !!!]]></document>
<document><![CDATA[so home night a the craic so #beta train 2017]]></document>
<document><![CDATA[with good hurling zag again a 2017]]></document>
<document><![CDATA[craic long rain today zag really really really &amp;]]></document>
</documents></author>
